#include "objects/repo/intake/pairing.h"

#include <stdlib.h>

#include "objects/repo/names/other_name.h"

int pairing_open(struct pairing *pairing, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct map_set *maps;
	size_t count = 0;
	int rc = repo_maps(&maps, repo, err);

	if (rc)
		return rc;
	while (map_set_at(maps, count))
		count++;
	pairing->repo = repo;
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

int pairing_add_blob(struct pairing *pairing, size_t table, const struct vcs_oid *own,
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

int pairing_add_stored(struct pairing *pairing, const struct vcs_oid *id, struct vcs_error *err)
{
	return pairing->table_count ? oid_list_add(&pairing->underived, id, err) : 0;
}

/* Other threads and processes may add to the tables meanwhile; equal pairs do no harm. */
static int record(struct vcs_repo *repo, const struct map_batch *batch, struct vcs_error *err)
{
	return batch->count ? map_write(repo->common_dir, batch, 1, err) : 0;
}

static int derive_all(struct vcs_error *unpaired, struct pairing *pairing,
		      const struct vcs_hash *hash, struct vcs_error *err)
{
	struct other_names *names = NULL;
	struct vcs_error failure;
	struct map_batch batch;
	struct vcs_oid other;
	int rc = other_names_open(&names, pairing->repo, hash, err);

	for (size_t i = 0; !rc && i < pairing->underived.count; i++) {
		rc = other_names_id(&other, names, &pairing->underived.ids[i], &failure);
		if (rc == VCS_ECHOICE || rc == VCS_ECORRUPT) {
			if (unpaired && !unpaired->code)
				*unpaired = failure;
			rc = 0;
		} else if (rc) {
			error_write(err, rc, "%s", failure.message);
		}
	}
	if (!rc) {
		batch = other_names_derived(names);
		rc = record(pairing->repo, &batch, err);
	}
	other_names_free(names);
	return rc;
}

int pairing_flush(struct vcs_error *unpaired, struct pairing *pairing, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < pairing->table_count; i++) {
		struct map_builder *blobs = &pairing->tables[i];
		const struct map_batch empty = { blobs->batch.own_hash,
						 .other_hash = blobs->batch.other_hash };

		rc = record(pairing->repo, &blobs->batch, err);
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
	free(pairing->tables);
	free(pairing->underived.ids);
	*pairing = (struct pairing){ 0 };
}
