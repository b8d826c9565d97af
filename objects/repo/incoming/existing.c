#include "objects/repo/incoming/existing.h"

#include <stdlib.h>

#include "objects/store/checked.h"

static int note_loose(void *set, const struct vcs_oid *id, struct vcs_error *err)
{
	return oid_set_add(NULL, NULL, set, id, err);
}

/* The pack that arrives may be the very repair for it. */
static int pass_over(UNUSED void *context, UNUSED const struct vcs_error *damage,
		     UNUSED struct vcs_error *err)
{
	return 0;
}

int existing_list(struct existing *existing, struct odb *odb, struct vcs_error *err)
{
	int rc = 0;

	/* Loose objects first: what a repack takes away meanwhile is then in a pack that we see. */
	for (size_t store = 0; !rc && store < odb_store_count(odb); store++)
		rc = odb_each_loose(odb, store, note_loose, &existing->loose, err);
	return rc ? rc :
		    odb_list_packs(&existing->packs, &existing->pack_count, odb, pass_over, NULL,
				   err);
}

bool existing_has(const struct existing *existing, const struct vcs_oid *id)
{
	uint32_t position;

	for (size_t i = 0; i < existing->pack_count; i++)
		if (pack_find(&position, existing->packs[i].pack, id))
			return true;
	return oid_set_contains(&existing->loose, id);
}

/* Two streams cannot be read side by side, so their SHA-256 ids stand in for them. */
static int compare_streamed(bool *same, unsigned worker, const struct incoming_pack *in,
			    const struct walk_object *blob, struct vcs_error *err)
{
	const struct object_info info = { blob->type, blob->size };
	struct object_hasher ours = { .hash = hash_sha256() }, stored = { .hash = hash_sha256() };
	struct vcs_oid ids[2];
	int rc;

	object_hasher_begin(&ours, info);
	object_hasher_begin(&stored, info);
	rc = indexer_stream(&in->indexer, worker, blob->number, object_hasher_write, &ours, err);
	if (!rc)
		rc = odb_stream(&in->readers[worker], &blob->id, object_hasher_write, &stored, err);
	ids[0] = object_id_end(&ours.state);
	ids[1] = object_id_end(&stored.state);
	*same = oid_equal(&ids[0], &ids[1]);
	return rc;
}

int existing_compare(const struct existing *existing, struct buffer *scratch, unsigned worker,
		     const struct incoming_pack *in, const struct walk_object *object,
		     struct vcs_error *err)
{
	const struct vcs_oid *id = &object->id;
	struct object_info info = { 0 };
	bool same;
	int rc;

	if (!existing_has(existing, id))
		return 0;
	rc = odb_read_info(&info, &in->readers[worker], id, err);
	same = info.type == object->type && info.size == object->size;
	if (!rc && same && object->streamed) {
		rc = compare_streamed(&same, worker, in, object, err);
	} else if (!rc && same) {
		rc = odb_read(scratch, &info.type, &in->readers[worker], id, err);
		same = !rc && span_equal(buffer_span(scratch), object->body);
	}
	/* A copy that cannot be read contradicts nothing. */
	if (rc || same)
		return rc == VCS_ECORRUPT || rc == VCS_ENOTFOUND ? 0 : rc;
	return error_set(
		err, VCS_ECONFLICT,
		"%s: a different object is already stored as %s: that is a collision, or damage that `vcs fsck` will show",
		in->indexer.pack.path, oid_hex(id, in->indexer.pack.hash).text);
}

void existing_release(struct existing *existing)
{
	free(existing->packs);
	oid_set_release(&existing->loose);
	*existing = (struct existing){ 0 };
}
