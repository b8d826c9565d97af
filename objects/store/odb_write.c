#include "objects/store/odb_write.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/newfile.h"
#include "objects/store/checked.h"
#include "objects/store/loose.h"
#include "objects/store/odb_search.h"

#define CREATE_ATTEMPTS 4
#define READ_CHUNK_SIZE (128 * KIB)

struct odb_writer_state {
	struct codec codec;
	struct odb_reader reader;
	struct buffer plain;
	struct buffer compressed;
};

struct loose_request {
	const struct vcs_oid *id;
	struct object_info info;
	struct span body; /* unless it is produced */
	body_producer *produce;
	void *context;
};

static int produce_checked(const struct loose_request *object, const struct vcs_hash *hash,
			   chunk_sink *sink, void *context, struct vcs_error *err)
{
	struct object_hasher hashing = { .hash = hash, .sink = sink, .context = context };
	struct vcs_oid id;
	int rc;

	object_hasher_begin(&hashing, object->info);
	rc = object->produce(object->context, object_hasher_write, &hashing, err);
	id = object_id_end(&hashing.state);
	if (!rc)
		rc = object_check_collision(&id, hash, oid_hex(object->id, hash).text, err);
	if (rc || (hashing.size == object->info.size && oid_equal(&id, object->id)))
		return rc;
	return error_set(err, VCS_ECONFLICT,
			 "the contents of object %s changed while being stored; try again",
			 oid_hex(object->id, hash).text);
}

struct body_comparison {
	struct span rest;
	bool same;
};

static int compare_chunk(void *context, struct span chunk, UNUSED struct vcs_error *err)
{
	struct body_comparison *comparison = context;
	struct span ours;

	comparison->same = comparison->same && cursor_take(&ours, &comparison->rest, chunk.size) &&
			   span_equal(ours, chunk);
	return 0;
}

/* Two streams cannot be read side by side, so a hash that nobody can steer stands in for each. */
static int compare_streams(bool *same, struct odb_reader *reader,
			   const struct loose_request *object, struct vcs_error *err)
{
	struct object_hasher ours = { .hash = hash_sha256() }, stored = { .hash = hash_sha256() };
	struct vcs_oid our_id, stored_id;
	int rc;

	object_hasher_begin(&ours, object->info);
	object_hasher_begin(&stored, object->info);
	rc = produce_checked(object, odb_hash(reader->odb), object_hasher_write, &ours, err);
	if (!rc)
		rc = odb_stream(reader, object->id, object_hasher_write, &stored, err);
	our_id = object_id_end(&ours.state);
	stored_id = object_id_end(&stored.state);
	*same = oid_equal(&our_id, &stored_id);
	return rc;
}

static int check_no_collision(struct odb_reader *reader, const struct loose_request *object,
			      struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(reader->odb);
	struct body_comparison comparison = { .rest = object->body };
	struct object_info stored;
	int rc = odb_read_info(&stored, reader, object->id, err);

	comparison.same = stored.type == object->info.type && stored.size == object->info.size;
	if (!rc && comparison.same)
		rc = object->produce ?
			     compare_streams(&comparison.same, reader, object, err) :
			     odb_stream(reader, object->id, compare_chunk, &comparison, err);
	if (rc || comparison.same)
		return rc;
	return error_set(
		err, VCS_ECONFLICT,
		"a different object is already stored as %s: %s does not resist deliberate collisions; convert the repository to a hash that does",
		oid_hex(object->id, hash).text, hash->name);
}

/* Sets the bool in the context if a copy is there at all, but succeeds only if it is now fresh. */
static int touch_copy(struct odb_search *search, const struct odb_copy *copy,
		      UNUSED struct vcs_error *err)
{
	struct stat info;
	struct path path;

	/* An empty file is what a crash leaves of an object that was not synced. */
	if (!copy->packed &&
	    (loose_path(&path, copy->objects_dir, search->id, odb_hash(search->odb), NULL) ||
	     stat(path.text, &info) || !S_ISREG(info.st_mode) || !info.st_size))
		return VCS_ENOTFOUND;
	*(bool *)search->context = true;
	if (copy->packed && copy->packed->cruft)
		return VCS_ENOTFOUND;
	return utimensat(AT_FDCWD, copy->packed ? copy->packed->pack->path : path.text, NULL, 0) ?
		       VCS_ENOTFOUND :
		       0;
}

/* As in git, a copy that cannot be touched does not count, since it may be pruned at any time. */
static int touch(bool *present, bool *fresh, struct odb_writer *writer, const struct vcs_oid *id,
		 struct vcs_error *err)
{
	struct odb_search search = {
		.odb = writer->odb,
		.id = id,
		.attempt = touch_copy,
		.context = present,
		/* Missing a new pack only costs a second copy, unless the two could differ. */
		.known_packs_only = !(odb_hash(writer->odb)->flags & HASH_STEERABLE),
	};
	int rc;

	*present = *fresh = false;
	if (!writer->state) {
		writer->state = calloc(1, sizeof(*writer->state));
		if (!writer->state)
			return error_no_memory(err);
		writer->state->reader.odb = writer->odb;
	}
	rc = odb_search(&search, err);
	*fresh = !rc;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static bool needs_comparing(const struct odb_writer *writer, bool present)
{
	return present && odb_hash(writer->odb)->flags & HASH_STEERABLE;
}

int odb_reuse(bool *stored, struct odb_writer *writer, const struct vcs_oid *id,
	      enum vcs_object_type type, struct span body, struct vcs_error *err)
{
	struct loose_request object = { .id = id, .info = { type, body.size }, .body = body };
	bool present;
	int rc = touch(&present, stored, writer, id, err);

	if (!rc && needs_comparing(writer, present))
		rc = check_no_collision(&writer->state->reader, &object, err);
	return rc;
}

static int write_chunk(void *file, struct span chunk, struct vcs_error *err)
{
	return newfile_write(file, chunk.data, chunk.size, err);
}

static int write_contents(struct newfile *file, struct odb_writer *writer,
			  const struct loose_request *object, struct vcs_error *err)
{
	struct object_header header = object_header(object->info.type, object->info.size);
	struct odb_writer_state *state = writer->state;
	struct codec *codec = &state->codec;
	int rc;

	if (!object->produce && object->body.size <= OBJECT_STREAM_SIZE) {
		buffer_clear(&state->plain);
		buffer_clear(&state->compressed);
		buffer_append(&state->plain, header.bytes, header.size);
		buffer_append_span(&state->plain, object->body);
		rc = buffer_check(&state->plain, err);
		if (!rc)
			rc = codec_deflate(&state->compressed, codec, buffer_span(&state->plain),
					   COMPRESS_FAST, err);
		return rc ? rc : write_chunk(file, buffer_span(&state->compressed), err);
	}
	rc = codec_deflate_begin(codec, COMPRESS_FAST, write_chunk, file, err);
	if (!rc)
		rc = codec_deflate_write(codec, span_of(header.bytes, header.size), err);
	if (!rc)
		rc = object->produce ? produce_checked(object, odb_hash(writer->odb),
						       codec_deflate_write, codec, err) :
				       codec_deflate_write(codec, object->body, err);
	return rc ? rc : codec_deflate_end(codec, err);
}

static int create_beside(struct newfile *file, const char *path, struct vcs_error *err)
{
	struct path dir;
	int rc = path_parent(&dir, path, err);

	if (!rc)
		rc = newfile_create(file, dir.text, "tmp_obj_", 0444, err);
	/* git may prune the empty directory before the file is in it. */
	for (unsigned attempt = 0; rc == VCS_ENOTFOUND && attempt < CREATE_ATTEMPTS; attempt++) {
		rc = file->skip_sync ? dir_create_unsynced(dir.text, file->sharing, err) :
				       dir_create_shared(dir.text, file->sharing, err);
		if (!rc)
			rc = newfile_create(file, dir.text, "tmp_obj_", 0444, err);
	}
	return rc;
}

static int write_loose(struct odb_writer *writer, const struct loose_request *object,
		       struct vcs_error *err)
{
	struct newfile file = { .skip_sync = !writer->sync, .sharing = odb_sharing(writer->odb) };
	struct path path;
	int rc = loose_path(&path, odb_store_path(writer->odb, 0), object->id,
			    odb_hash(writer->odb), err);

	if (!rc)
		rc = create_beside(&file, path.text, err);
	if (!rc)
		rc = write_contents(&file, writer, object, err);
	if (!rc)
		rc = newfile_commit(&file, path.text, err);
	newfile_release(&file);
	return rc;
}

int odb_write(struct odb_writer *writer, const struct vcs_oid *id, enum vcs_object_type type,
	      struct span body, struct vcs_error *err)
{
	struct loose_request object = { .id = id, .info = { type, body.size }, .body = body };
	bool stored;
	int rc = odb_reuse(&stored, writer, id, type, body, err);

	return rc || stored ? rc : write_loose(writer, &object, err);
}

static int produce_stored(void *context, chunk_sink *sink, void *sink_context,
			  struct vcs_error *err)
{
	const struct loose_request *object = context;

	return odb_stream(object->context, object->id, sink, sink_context, err);
}

int odb_write_stream(struct odb_writer *writer, const struct vcs_oid *id, struct object_info info,
		     body_producer *produce, void *context, struct vcs_error *err)
{
	struct loose_request object = {
		.id = id, .info = info, .produce = produce, .context = context
	};
	struct loose_request stored = { .id = id };
	bool present, fresh;
	int rc = touch(&present, &fresh, writer, id, err);

	if (!rc && needs_comparing(writer, present)) {
		rc = check_no_collision(&writer->state->reader, &object, err);
		/* That used up the producer, but the stored copy is now known to be the same. */
		stored.context = &writer->state->reader;
		object.produce = produce_stored;
		object.context = &stored;
	}
	return rc || fresh ? rc : write_loose(writer, &object, err);
}

struct open_file {
	int fd;
	const char *name;
};

static int produce_file(void *context, chunk_sink *sink, void *sink_context, struct vcs_error *err)
{
	const struct open_file *file = context;
	uint8_t *chunk = malloc(READ_CHUNK_SIZE);
	size_t got = READ_CHUNK_SIZE;
	int rc = chunk ? 0 : error_no_memory(err);

	while (!rc && got == READ_CHUNK_SIZE) {
		rc = fd_read(&got, file->fd, chunk, READ_CHUNK_SIZE, file->name, err);
		if (!rc)
			rc = sink(sink_context, span_of(chunk, got), err);
	}
	free(chunk);
	return rc;
}

int odb_write_fd(struct odb_writer *writer, const struct vcs_oid *id, struct object_info info,
		 int fd, const char *name, struct vcs_error *err)
{
	struct open_file file = { fd, name };
	int rc = odb_write_stream(writer, id, info, produce_file, &file, err);

	return rc == VCS_ECONFLICT ? error_wrap(err, rc, "%s", name) : rc;
}

void odb_writer_release(struct odb_writer *writer)
{
	struct odb_writer_state *state = writer->state;

	if (!state)
		return;
	codec_release(&state->codec);
	odb_reader_release(&state->reader);
	buffer_release(&state->plain);
	buffer_release(&state->compressed);
	free(state);
	writer->state = NULL;
}
