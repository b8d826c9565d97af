#include "objects/pack/pack_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects/pack/hashed_output.h"
#include "objects/pack/pack_index.h"
#include "objects/pack/varint.h"

#define PACK_VERSION 2
#define PACK_COUNT_OFFSET 8

struct pack_writer_state {
	char *dir; /* NULL unless @file is to be published */
	const struct vcs_hash *hash;
	uint32_t stated_count;
	struct newfile file;
	size_t offset_capacity;
	size_t crc_capacity;
};

static const char *name_of(const struct pack_writer *writer)
{
	return writer->state->dir ? writer->state->file.path : "the outgoing pack";
}

static int reserve_entries(struct pack_writer *writer, size_t count, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(writer->offsets, writer->state->offset_capacity, count, err);

	return rc ? rc : ARRAY_RESERVE(writer->crcs, writer->state->crc_capacity, count, err);
}

/* The header is only gathered, so the sink need not be ready yet. */
static int start(struct pack_writer *writer, const struct vcs_hash *hash, uint32_t count,
		 struct vcs_error *err)
{
	struct pack_writer_state *state = calloc(1, sizeof(*state));
	uint8_t header[PACK_HEADER_SIZE] = PACK_SIGNATURE;
	bool counted = count != PACK_COUNT_UNKNOWN;
	int rc;

	if (!state)
		return error_no_memory(err);
	writer->state = state;
	writer->count = 0;
	writer->size = sizeof(header);
	state->hash = hash;
	state->stated_count = count;
	writer->output = hashed_output_new(&state->file, counted ? hash : NULL);
	if (!writer->output)
		return error_no_memory(err);
	store_be32(header + strlen(PACK_SIGNATURE), PACK_VERSION);
	store_be32(header + PACK_COUNT_OFFSET, count);
	rc = reserve_entries(writer, counted ? count : 0, err);
	return rc ? rc : hashed_output_write(writer->output, header, sizeof(header), err);
}

int pack_writer_open(struct pack_writer *writer, const char *pack_dir, const struct vcs_hash *hash,
		     uint32_t count, struct vcs_error *err)
{
	int rc = start(writer, hash, count, err);
	struct pack_writer_state *state = writer->state;

	if (rc)
		return rc;
	state->file.skip_sync = writer->skip_sync;
	state->file.sharing = writer->sharing;
	state->dir = strdup(pack_dir);
	rc = state->dir ? dir_create_shared(pack_dir, writer->sharing, err) : error_no_memory(err);
	return rc ? rc : newfile_create(&state->file, pack_dir, "tmp_pack_", 0444, err);
}

int pack_writer_open_stream(struct pack_writer *writer, chunk_sink *sink, void *context,
			    const struct vcs_hash *hash, uint32_t count, struct vcs_error *err)
{
	int rc = start(writer, hash, count, err);

	if (rc)
		return rc;
	writer->output->sink = sink;
	writer->output->context = context;
	return 0;
}

int pack_writer_open_copy(struct pack_writer *writer, struct newfile *file, const struct pack *pack,
			  uint32_t count, struct vcs_error *err)
{
	struct span entries = pack_bytes_from(pack, PACK_HEADER_SIZE);
	struct hashed_output *output;
	int rc = start(writer, pack->hash, count, err);

	if (rc)
		return rc;
	output = writer->output;
	output->context = file;
	/* The version stays, as it does in git. */
	memcpy(output->bytes, pack->data.data, PACK_COUNT_OFFSET);
	store_be32(output->bytes + PACK_COUNT_OFFSET, pack->count + count);
	writer->size += entries.size;
	return hashed_output_write(output, entries.data, entries.size, err);
}

int pack_writer_append(void *writer, struct span compressed, struct vcs_error *err)
{
	struct pack_writer *self = writer;
	uint32_t *crc = &self->crcs[self->count - 1];

	*crc = crc32_update(*crc, compressed);
	self->size += compressed.size;
	return hashed_output_write(self->output, compressed.data, compressed.size, err);
}

/* @distance is how far back the base of a delta starts. */
static int begin_entry(struct pack_writer *writer, unsigned kind, uint64_t size, uint64_t distance,
		       struct vcs_error *err)
{
	struct pack_writer_state *state = writer->state;
	uint8_t header[1 + 2 * VARINT_MAX_SIZE];
	size_t used = 1;
	int rc;

	if (writer->count == state->stated_count)
		return error_set(err, VCS_ELIMIT, "%s: no room for more than %" PRIu32 " objects",
				 name_of(writer), writer->count);
	rc = reserve_entries(writer, (size_t)writer->count + 1, err);
	if (rc)
		return rc;
	writer->offsets[writer->count] = writer->size;
	writer->crcs[writer->count++] = 0;
	header[0] = (uint8_t)(kind << 4 | (size & 15));
	if (size >> 4) {
		header[0] |= VARINT_MORE;
		used += put_size_varint(header + used, size >> 4);
	}
	if (kind == PACK_OFS_DELTA)
		used += put_offset_varint(header + used, distance);
	return pack_writer_append(writer, span_of(header, used), err);
}

int pack_writer_begin_object(struct pack_writer *writer, enum vcs_object_type type, uint64_t size,
			     struct vcs_error *err)
{
	return begin_entry(writer, type, size, 0, err);
}

int pack_writer_begin_delta(struct pack_writer *writer, uint32_t base_entry, uint64_t size,
			    struct vcs_error *err)
{
	if (base_entry >= writer->count)
		return error_set(err, VCS_EINVALID, "%s: a delta must come after its base",
				 name_of(writer));
	return begin_entry(writer, PACK_OFS_DELTA, size, writer->size - writer->offsets[base_entry],
			   err);
}

int pack_writer_begin_ref_delta(struct pack_writer *writer, const struct vcs_oid *base,
				uint64_t size, struct vcs_error *err)
{
	struct span id = span_of(base->bytes, writer->state->hash->digest_size);
	int rc = begin_entry(writer, PACK_REF_DELTA, size, 0, err);

	return rc ? rc : pack_writer_append(writer, id, err);
}

/* The count is in the header, so hashing can only start once it is known. */
static int state_count_and_hash(struct pack_writer *writer, struct vcs_error *err)
{
	struct hashed_output *output = writer->output;
	struct newfile *file = &writer->state->file;
	uint8_t count[sizeof(writer->count)];
	size_t got = HASHED_OUTPUT_SIZE;
	int rc = hashed_output_flush(output, err);

	store_be32(count, writer->count);
	if (!rc)
		rc = newfile_flush(file, err);
	if (!rc && (pwrite(file->fd, count, sizeof(count), PACK_COUNT_OFFSET) != sizeof(count) ||
		    lseek(file->fd, 0, SEEK_SET)))
		rc = error_from_errno(err, "cannot write %s", file->path);
	output->hash = writer->state->hash;
	hash_init(&output->state, output->hash);
	while (!rc && got == HASHED_OUTPUT_SIZE) {
		rc = fd_read(&got, file->fd, output->bytes, HASHED_OUTPUT_SIZE, file->path, err);
		if (!rc)
			hash_update(&output->state, output->bytes, got);
	}
	return rc;
}

int pack_writer_finish(struct vcs_oid *checksum, struct pack_writer *writer,
		       const struct oid_view *ids, unsigned threads, struct vcs_error *err)
{
	struct pack_writer_state *state = writer->state;
	struct pack_contents contents = {
		.hash = state->hash,
		.ids = ids,
		.offsets = writer->offsets,
		.crcs = writer->crcs,
	};
	int rc;

	/* Only a file's header can be corrected. */
	if (ids->count != writer->count || (!state->dir && state->stated_count != writer->count))
		return error_set(err, VCS_EINVALID,
				 "%s: %" PRIu32
				 " objects were written, which is not the number expected",
				 name_of(writer), writer->count);
	rc = state->stated_count == writer->count ? 0 : state_count_and_hash(writer, err);
	if (!rc)
		rc = hashed_output_finish(&contents.checksum, writer->output, err);
	if (!rc && state->dir)
		rc = pack_publish(&state->file, writer->keep, state->dir, &contents, threads, err);
	if (rc)
		return rc;
	writer->size += state->hash->digest_size;
	if (checksum)
		*checksum = contents.checksum;
	return 0;
}

void pack_writer_release(struct pack_writer *writer)
{
	struct pack_writer_state *state = writer->state;

	if (state) {
		newfile_release(&state->file);
		free(state->dir);
	}
	hashed_output_free(writer->output);
	free(writer->offsets);
	free(writer->crcs);
	free(state);
	*writer = (struct pack_writer){ 0 };
}
