/* Takes the peer's pack in, under the peer's hash. */

#include <inttypes.h>
#include <stdlib.h>

#include "objects/bridge/import/run.h"
#include "objects/pack/pack_index.h"
#include "objects/store/checked.h"

struct receiver {
	struct importer *import;
	struct incoming_pack in;
	struct newfile received;
	struct newfile thickened;
	struct vcs_oid *own_ids; /* by entry; of blobs only */
	int64_t max_size;	 /* 0 for no limit */
	uint64_t size;
	struct buffer rest;
};

static int read_input(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct receiver *self = context;
	const struct pack_stream *input = self->import->request->input;
	int rc;

	/* Only what the pack still needs is asked for, so one more byte is one too many. */
	if (self->max_size > 0 && self->size >= (uint64_t)self->max_size)
		return error_set(
			err, VCS_ELIMIT,
			"pack exceeds maximum allowed size (receive.maxInputSize is %" PRId64
			" bytes)",
			self->max_size);
	if (self->max_size > 0)
		size = (size_t)MIN_OF(size, (uint64_t)self->max_size - self->size);
	rc = input->read(got, input->context, data, size, err);
	self->size += rc ? 0 : *got;
	return rc;
}

static int expect_end(const struct receiver *self, struct vcs_error *err)
{
	const struct pack_stream *input = self->import->request->input;
	size_t got = self->rest.size;
	uint8_t byte;
	int rc = got ? 0 : input->read(&got, input->context, &byte, 1, err);

	if (rc || !got)
		return rc;
	return error_set(err, VCS_ECORRUPT, "%s: there is more after the pack's checksum",
			 input->name);
}

static int hash_large_blob(struct receiver *self, unsigned worker, const struct walk_object *blob,
			   struct vcs_error *err)
{
	struct object_hasher hasher = { .hash = self->import->options.hash };
	struct vcs_oid *id = &self->own_ids[blob->number];
	int rc;

	object_hasher_begin(&hasher, (struct object_info){ VCS_OBJECT_BLOB, blob->size });
	rc = indexer_stream(&self->in.indexer, worker, blob->number, object_hasher_write, &hasher,
			    err);
	*id = object_id_end(&hasher.state);
	return rc ? rc :
		    object_check_collision(id, hasher.hash,
					   oid_hex(&blob->id, self->in.indexer.hash).text, err);
}

/* Blobs get their own ids while they are in memory, so that none is inflated again. */
static int inspect(void *context, unsigned worker, struct walk_object *const *objects, size_t count,
		   struct vcs_error *err)
{
	struct receiver *self = context;
	struct object_job jobs[WALK_MAX_BATCH];
	size_t held = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		const struct walk_object *object = objects[i];

		if (object->streamed)
			rc = hash_large_blob(self, worker, object, err);
		else if (object->type == VCS_OBJECT_BLOB)
			jobs[held++] = (struct object_job){ VCS_OBJECT_BLOB, object->body,
							    &self->own_ids[object->number] };
		else if (self->import->fsck.enabled)
			rc = import_fsck_inspect(self->import, object, err);
	}
	return rc ? rc : object_ids(self->import->options.hash, jobs, held, err);
}

static int list_blobs(const struct receiver *self, struct vcs_error *err)
{
	const struct indexer *indexer = &self->in.indexer;
	struct importer *import = self->import;
	size_t count = 0;

	for (uint32_t i = 0; i < indexer->pack.count; i++)
		count += indexer->objects[i].type == VCS_OBJECT_BLOB;
	import->blobs = array_new(count, sizeof(*import->blobs));
	if (!import->blobs)
		return error_no_memory(err);
	for (uint32_t i = 0; i < indexer->pack.count; i++) {
		struct pack_entry entry;
		int rc;

		if (indexer->objects[i].type != VCS_OBJECT_BLOB)
			continue;
		rc = pack_entry_parse(&entry, &indexer->pack, indexer->offsets[i], err);
		if (rc)
			return rc;
		import->blobs[import->blob_count++] = (struct received_blob){
			entry.offset, indexer->offsets[i + 1] - entry.data_offset, self->own_ids[i]
		};
	}
	return 0;
}

static int compare_offset(const void *key, const void *blob)
{
	uint64_t a = *(const uint64_t *)key, b = ((const struct received_blob *)blob)->offset;

	return (a > b) - (a < b);
}

void import_find_blob(struct vcs_oid *new_id, uint64_t *stored_size, void *context, uint64_t offset)
{
	const struct importer *import = context;
	const struct received_blob *blob =
		bsearch(&offset, import->blobs, import->blob_count, sizeof(*blob), compare_offset);

	*new_id = blob->own_id;
	*stored_size = blob->stored_size;
}

/* Appending the bases leaves every entry at its offset. */
static int store(struct receiver *self, const char *pack_dir, struct vcs_error *err)
{
	struct incoming_pack *in = &self->in;
	const struct pack *pack = &in->indexer.pack;
	const uint8_t *trailer = pack->data.data + pack->data.size - pack->hash->digest_size;
	const struct oid_view ids = { in->indexer.ids, NULL, pack->count + in->indexer.borrowed };
	struct pack_contents contents = { pack->hash, oid_from_raw(trailer, pack->hash), &ids,
					  in->indexer.offsets, in->indexer.crcs };
	int rc = 0;

	if (in->indexer.borrowed) {
		self->import->sent = in->distinct.list;
		in->distinct.list = (struct oid_list){ 0 };
		rc = newfile_create(&self->thickened, pack_dir, "tmp_pack_", 0444, err);
		if (!rc)
			rc = incoming_thicken(&contents.checksum, &self->thickened, in, err);
	}
	oid_set_release(&in->distinct);
	return rc ? rc :
		    pack_publish(in->indexer.borrowed ? &self->thickened : &self->received, NULL,
				 pack_dir, &contents, in->indexer.threads, err);
}

static int admit(struct receiver *self, const char *pack_dir, struct vcs_error *err)
{
	int rc;

	self->own_ids = array_new(self->in.indexer.pack.count, sizeof(*self->own_ids));
	rc = self->own_ids ? incoming_admit(&self->in, NULL, err) : error_no_memory(err);
	if (!rc)
		rc = list_blobs(self, err);
	free(self->own_ids);
	return rc ? rc : store(self, pack_dir, err);
}

int import_receive(struct importer *import, struct vcs_error *err)
{
	const struct pack_stream *input = import->request->input;
	const struct base_lender lender = import_lender(import);
	struct receiver self = { import, .received.skip_sync = true, .thickened.skip_sync = true };
	/* With a place for the rest, entries are checked as they come: garbage is refused at once.
	 */
	const struct pack_stream stream = { read_input, &self, input->name,
					    input->rest ? input->rest : &self.rest };
	const struct incoming_options options = {
		.hash = import->bridge->other,
		.threads = import->options.threads,
		.progress = import->options.progress,
		.input = &stream,
		.fix_thin = true,
		.lender = &lender,
		.visit = inspect,
		.context = &self,
	};
	struct path pack_dir;
	int rc = path_join(&pack_dir, odb_store_path(import->foreign.odb, 0), "pack", err);

	if (!rc && import->request->is_push)
		rc = config_get_int(&self.max_size, import->bridge->repo->config,
				    "receive.maxInputSize", err);
	if (!rc)
		rc = incoming_receive(&self.in, &self.received, pack_dir.text, &options, err);
	if (!rc && !input->rest)
		rc = expect_end(&self, err);
	if (!rc && self.in.indexer.pack.count)
		rc = admit(&self, pack_dir.text, err);
	incoming_release(&self.in);
	newfile_release(&self.received);
	newfile_release(&self.thickened);
	buffer_release(&self.rest);
	return rc;
}
