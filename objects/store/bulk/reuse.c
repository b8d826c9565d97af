#include "objects/store/bulk/reuse.h"

/* Where the next entry starts, in an inventory that has them all. */
static uint64_t entry_end(const struct inventory *inventory, uint32_t n)
{
	const struct stored_object *object = &inventory->objects[n], *next = object + 1;
	const struct pack *pack = inventory->packs[object->source].pack;

	if (n + 1 < inventory->count && !(next->flags & STORED_LOOSE) &&
	    next->source == object->source)
		return next->offset;
	return object->offset + pack_bytes_from(pack, object->offset).size;
}

int inventory_reuse(struct pack_item *item, const struct inventory *inventory, uint32_t n,
		    struct codec *codec, struct vcs_error *err)
{
	const struct stored_object *object = &inventory->objects[n];
	const struct pack *pack = inventory->packs[object->source].pack;
	uint32_t position, crc = 0;
	bool has_crc =
		pack_find(&position, pack, &inventory->ids[n]) && pack_crc_at(&crc, pack, position);
	struct pack_entry entry;
	size_t size = 0;
	int rc = pack_entry_parse(&entry, pack, object->offset, err);

	if (rc)
		return rc;
	if (has_crc && inventory->is_complete)
		size = MAX_OF(entry_end(inventory, n), entry.data_offset) - entry.data_offset;
	else
		rc = pack_entry_blame(codec_inflate_stream(&size, codec,
							   pack_bytes_from(pack, entry.data_offset),
							   entry.size, NULL, NULL, err),
				      pack, &entry, err);
	if (!rc && has_crc &&
	    crc != crc32_update(0, span_of(pack_bytes_from(pack, entry.offset).data,
					   entry.data_offset - entry.offset + size)))
		rc = error_set(err, VCS_ECORRUPT,
			       "%s: object %s does not match its CRC; run `vcs fsck`", pack->path,
			       oid_hex(&inventory->ids[n], inventory->hash).text);
	return rc ? rc : pack_item_reuse(item, pack, entry.offset, size, err);
}
