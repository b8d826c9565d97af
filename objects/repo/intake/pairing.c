#include "objects/repo/intake/pairing.h"

#include <stdlib.h>

#include "objects/map/derive.h"
#include "objects/repo/other_ids.h"
#include "objects/repo/shallow.h"

#define BATCH_SIZE 64

int pairing_open(struct pairing *pairing, struct vcs_repo *repo, unsigned threads,
		 struct vcs_error *err)
{
	const struct map_set *maps;
	size_t count = 0;
	int rc = repo_check_accepts_objects(repo, err);

	if (!rc)
		rc = repo_maps(&maps, repo, err);
	if (rc)
		return rc;
	/* A refused push leaves no trace; what is accepted is mapped later, as if git stored it. */
	while (!repo->quarantined && map_set_at(maps, count))
		count++;
	*pairing = (struct pairing){ repo, threads, .lock = PTHREAD_MUTEX_INITIALIZER };
	pairing->tables = array_new(count, sizeof(*pairing->tables));
	if (!pairing->tables)
		return error_no_memory(err);
	for (; pairing->table_count < count; pairing->table_count++) {
		struct map_batch *batch = &pairing->tables[pairing->table_count].batch;

		batch->own_hash = repo->hash;
		batch->other_hash =
			map_table_hash(map_set_at(maps, pairing->table_count), MAP_OTHER);
	}
	return 0;
}

static int add_blob(struct pairing *pairing, size_t table, const struct vcs_oid *own,
		    const struct vcs_oid *other, struct vcs_error *err)
{
	struct map_builder *builder = &pairing->tables[table];
	const struct map_table *stored =
		map_set_find(pairing->repo->maps, builder->batch.other_hash);
	struct map_pair pair;

	if (stored && map_table_find(&pair, stored, MAP_OWN, own))
		return 0;
	return map_builder_add(builder, &(struct map_pair){ *own, *other, 0 }, NULL, err);
}

static int add_blobs(struct pairing *pairing, size_t table, const struct object_job *objects,
		     size_t count, struct vcs_error *err)
{
	struct object_job blobs[BATCH_SIZE];
	struct vcs_oid others[BATCH_SIZE];
	size_t blob_count = 0;
	int rc;

	for (size_t i = 0; i < count; i++)
		if (objects[i].type == VCS_OBJECT_BLOB)
			blobs[blob_count++] =
				(struct object_job){ VCS_OBJECT_BLOB, objects[i].body, &others[i] };
	if (!blob_count)
		return 0;
	rc = object_ids(pairing->tables[table].batch.other_hash, blobs, blob_count, err);
	pthread_mutex_lock(&pairing->lock);
	for (size_t i = 0; !rc && i < count; i++)
		if (objects[i].type == VCS_OBJECT_BLOB)
			rc = add_blob(pairing, table, objects[i].id, &others[i], err);
	pthread_mutex_unlock(&pairing->lock);
	return rc;
}

int pairing_add(struct pairing *pairing, const struct object_job *objects, size_t count,
		struct vcs_error *err)
{
	int rc = 0;

	for (size_t table = 0; table < pairing->table_count; table++)
		for (size_t first = 0; !rc && first < count; first += BATCH_SIZE)
			rc = add_blobs(pairing, table, objects + first,
				       MIN_OF(count - first, BATCH_SIZE), err);
	for (size_t i = 0; !rc && i < count; i++)
		if (objects[i].type != VCS_OBJECT_BLOB)
			rc = pairing_add_stored(pairing, objects[i].id, err);
	return rc;
}

int pairing_add_stored(struct pairing *pairing, const struct vcs_oid *id, struct vcs_error *err)
{
	int rc;

	if (!pairing->table_count)
		return 0;
	pthread_mutex_lock(&pairing->lock);
	rc = oid_list_add(&pairing->underived, id, err);
	pthread_mutex_unlock(&pairing->lock);
	return rc;
}

/* Other threads and processes may add to the tables meanwhile; equal pairs do no harm. */
static int record(const struct pairing *pairing, const struct map_batch *batch,
		  struct vcs_error *err)
{
	return batch->count ? map_write(pairing->repo->common_dir, &pairing->repo->sharing, batch,
					pairing->threads, err) :
			      0;
}

/*
 * The deriver asks only about objects that it has not translated, so one that comes up again in a
 * later call is known to fail. Without this, each commit above an unmapped gitlink would walk down
 * to it.
 */
struct pairing_source {
	struct odb_reader reader;
	struct oid_set asked;
	size_t asked_before;
};

static int read_info(enum vcs_object_type *type, uint64_t *size, void *context,
		     const struct vcs_oid *id, struct vcs_error *err)
{
	struct pairing_source *source = context;
	struct object_info info = { 0 };
	uint32_t number;
	int rc = oid_set_add(&number, NULL, &source->asked, id, err);

	if (!rc && number < source->asked_before)
		rc = error_set(err, VCS_ECHOICE, "it depends on an object that has no name");
	if (!rc)
		rc = odb_read_info(&info, &source->reader, id, err);
	*type = info.type;
	*size = info.size;
	return rc;
}

static int read_body(struct buffer *out, void *source, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	enum vcs_object_type type;

	return odb_read(out, &type, &((struct pairing_source *)source)->reader, id, err);
}

static int stream_body(void *source, const struct vcs_oid *id, chunk_sink *sink, void *context,
		       struct vcs_error *err)
{
	return odb_stream(&((struct pairing_source *)source)->reader, id, sink, context, err);
}

static int derive_one(struct vcs_error *unpaired, struct deriver *deriver, const struct vcs_oid *id,
		      struct vcs_error *err)
{
	struct pairing_source *source = deriver->source.context;
	struct vcs_error failure;
	struct vcs_oid other;
	int rc;

	source->asked_before = source->asked.list.count;
	rc = derive_id(&other, deriver, id, &failure);
	if (rc != VCS_ECHOICE && rc != VCS_ECORRUPT)
		return rc ? error_set(err, rc, "%s", failure.message) : 0;
	if (unpaired && !unpaired->code)
		error_write(unpaired, rc, "%s has no %s name yet: %s",
			    oid_hex(id, deriver->own).text, deriver->other->name, failure.message);
	return 0;
}

static int derive_all(struct vcs_error *unpaired, struct pairing *pairing,
		      const struct vcs_hash *hash, struct vcs_error *err)
{
	struct pairing_source source = { .reader.odb = pairing->repo->odb };
	struct oid_set shallow = { 0 };
	struct deriver deriver = {
		.own = pairing->repo->hash,
		.other = hash,
		.shallow = &shallow,
		.source = { read_info, read_body, stream_body, &source },
	};
	struct map_batch batch;
	int rc = other_ids_table(&deriver.table, pairing->repo, hash, err);

	if (!rc)
		rc = shallow_read(&shallow, pairing->repo, err);
	for (size_t i = 0; !rc && i < pairing->underived.count; i++)
		rc = derive_one(unpaired, &deriver, &pairing->underived.ids[i], err);
	batch = derive_batch(&deriver);
	if (!rc)
		rc = record(pairing, &batch, err);
	deriver_release(&deriver);
	oid_set_release(&shallow);
	oid_set_release(&source.asked);
	odb_reader_release(&source.reader);
	return rc;
}

int pairing_flush(struct vcs_error *unpaired, struct pairing *pairing, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < pairing->table_count; i++) {
		struct map_builder *blobs = &pairing->tables[i];
		const struct map_batch empty = { blobs->batch.own_hash,
						 .other_hash = blobs->batch.other_hash };

		rc = record(pairing, &blobs->batch, err);
		map_builder_release(blobs);
		blobs->batch = empty;
	}
	if (!rc && pairing->table_count)
		rc = repo_reopen_maps(pairing->repo, err);
	for (size_t i = 0; !rc && pairing->underived.count && i < pairing->table_count; i++)
		rc = derive_all(unpaired, pairing, pairing->tables[i].batch.other_hash, err);
	if (!rc && pairing->underived.count)
		rc = repo_reopen_maps(pairing->repo, err);
	pairing->underived.count = 0;
	return rc;
}

void pairing_release(struct pairing *pairing)
{
	for (size_t i = 0; i < pairing->table_count; i++)
		map_builder_release(&pairing->tables[i]);
	if (pairing->repo)
		pthread_mutex_destroy(&pairing->lock);
	free(pairing->tables);
	free(pairing->underived.ids);
	*pairing = (struct pairing){ 0 };
}
