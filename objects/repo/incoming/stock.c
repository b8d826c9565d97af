#include "objects/repo/incoming/stock.h"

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

int stock_take(struct stock *stock, struct odb *odb, struct vcs_error *err)
{
	int rc = 0;

	stock->odb = odb;
	/* Loose objects first: what a repack takes away meanwhile is then in a pack that we see. */
	for (size_t store = 0; !rc && store < odb_store_count(odb); store++)
		rc = odb_each_loose(odb, store, note_loose, &stock->loose, err);
	return rc ? rc :
		    odb_list_packs(&stock->packs, &stock->pack_count, odb, pass_over, NULL, err);
}

bool stock_has(const struct stock *stock, const struct vcs_oid *id)
{
	uint32_t position;

	for (size_t i = 0; i < stock->pack_count; i++)
		if (pack_find(&position, stock->packs[i].pack, id))
			return true;
	return oid_set_contains(&stock->loose, id);
}

/* Two streams cannot be read side by side, so their SHA-256 ids stand in for them. */
static int compare_streamed(bool *same, struct arrival_reader *reader,
			    const struct arrival *arrival, const struct arrived *blob,
			    struct vcs_error *err)
{
	const struct object_info info = { blob->type, blob->size };
	struct object_hasher ours = { .hash = hash_sha256() }, stored = { .hash = hash_sha256() };
	struct vcs_oid ids[2];
	int rc;

	object_hasher_begin(&ours, info);
	object_hasher_begin(&stored, info);
	rc = arrival_stream(reader, arrival, blob->number, object_hasher_write, &ours, err);
	if (!rc)
		rc = odb_stream(&reader->odb, &arrival->ids[blob->number], object_hasher_write,
				&stored, err);
	ids[0] = object_id_end(&ours.state);
	ids[1] = object_id_end(&stored.state);
	*same = oid_equal(&ids[0], &ids[1]);
	return rc;
}

int stock_compare(const struct stock *stock, struct arrival_reader *reader,
		  const struct arrival *arrival, const struct arrived *object,
		  struct vcs_error *err)
{
	const struct vcs_oid *id = &arrival->ids[object->number];
	struct object_info info = { 0 };
	bool same;
	int rc;

	if (!stock_has(stock, id))
		return 0;
	reader->odb.odb = stock->odb;
	rc = odb_read_info(&info, &reader->odb, id, err);
	same = info.type == object->type && info.size == object->size;
	if (!rc && same && object->streamed) {
		rc = compare_streamed(&same, reader, arrival, object, err);
	} else if (!rc && same) {
		rc = odb_read(&reader->delta, &info.type, &reader->odb, id, err);
		same = !rc && span_equal(buffer_span(&reader->delta), object->body);
	}
	/* A copy that cannot be read contradicts nothing. */
	if (rc || same)
		return rc == VCS_ECORRUPT || rc == VCS_ENOTFOUND ? 0 : rc;
	return error_set(
		err, VCS_ECONFLICT,
		"%s: a different object is already stored as %s: that is a collision, or damage that `vcs fsck` will show",
		arrival->pack.path, oid_hex(id, arrival->pack.hash).text);
}

void stock_release(struct stock *stock)
{
	free(stock->packs);
	oid_set_release(&stock->loose);
	*stock = (struct stock){ 0 };
}
