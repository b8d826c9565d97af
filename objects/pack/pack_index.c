#include "objects/pack/pack_index.h"

#include <inttypes.h>

/* A pack is named after a hash of its contents, so the length of its name shows which. */
static bool is_named_under_another_hash(const struct pack *pack)
{
	const char *dash = strrchr(pack->index_path, '-');
	size_t digits = dash ? strspn(dash + 1, "0123456789abcdef") : 0;

	return dash && digits >= 2 * hash_sha1()->digest_size &&
	       digits != 2 * pack->hash->digest_size && !strcmp(dash + 1 + digits, ".idx");
}

static int bad_index(const struct pack *pack, const char *cause, struct vcs_error *err)
{
	if (is_named_under_another_hash(pack))
		return error_set(
			err, VCS_ECORRUPT,
			"%s is under another hash than %s; it may be whole, so keep it, and see `vcs fsck`",
			pack->path, pack->hash->name);
	return error_set(err, VCS_ECORRUPT,
			 "%s: %s; move it aside and rebuild it with `vcs index-pack %s`",
			 pack->index_path, cause, pack->path);
}

/* How many ids start with a byte below @byte, which may be 256. */
static uint32_t count_below(const struct pack *pack, unsigned byte)
{
	return byte ? load_be32(pack->tables.fanout + sizeof(uint32_t) * (byte - 1)) : 0;
}

static bool take_fanout(struct pack *pack, struct span *in)
{
	struct span fanout;

	if (!cursor_take(&fanout, in, PACK_INDEX_FANOUT * sizeof(uint32_t)))
		return false;
	pack->tables.fanout = fanout.data;
	for (unsigned byte = 0; byte < PACK_INDEX_FANOUT; byte++)
		if (count_below(pack, byte) > count_below(pack, byte + 1))
			return false;
	pack->count = count_below(pack, PACK_INDEX_FANOUT);
	return true;
}

static bool take_table(const uint8_t **out, struct span *in, uint32_t count, size_t stride)
{
	*out = in->data;
	return count <= in->size / stride && cursor_skip(in, count * stride);
}

static bool parse_tables_v1(struct pack *pack, struct span in)
{
	struct pack_index_tables *tables = &pack->tables;

	tables->id_stride = tables->offset_stride = sizeof(uint32_t) + pack->hash->digest_size;
	tables->ids = in.data + sizeof(uint32_t);
	return take_table(&tables->offsets, &in, pack->count, tables->id_stride) && !in.size;
}

static bool parse_tables_v2(struct pack *pack, struct span in)
{
	struct pack_index_tables *tables = &pack->tables;

	tables->id_stride = pack->hash->digest_size;
	tables->offset_stride = sizeof(uint32_t);
	if (!take_table(&tables->ids, &in, pack->count, tables->id_stride) ||
	    !take_table(&tables->crcs, &in, pack->count, sizeof(uint32_t)) ||
	    !take_table(&tables->offsets, &in, pack->count, tables->offset_stride))
		return false;
	tables->large_offsets = in;
	return in.size % sizeof(uint64_t) == 0 && in.size / sizeof(uint64_t) <= pack->count;
}

int pack_index_parse(struct pack *pack, struct vcs_error *err)
{
	size_t trailer_size = 2 * pack->hash->digest_size;
	struct span in = pack->index;
	uint32_t version = 1;

	if (in.size < PACK_INDEX_FANOUT * sizeof(uint32_t) + trailer_size)
		return bad_index(pack, "the index is cut short", err);
	in.size -= trailer_size;
	/* Version 1 has no header; no fan-out starts with a count as high as the signature. */
	if (load_be32(in.data) == PACK_INDEX_SIGNATURE && cursor_skip(&in, sizeof(uint32_t)) &&
	    cursor_take_be32(&version, &in) && version != PACK_INDEX_VERSION)
		return error_set(err, VCS_EUNSUPPORTED,
				 "%s: index version %" PRIu32
				 " is unknown; the file is damaged or needs a newer vcs",
				 pack->index_path, version);
	if (!take_fanout(pack, &in))
		return bad_index(pack, "the fan-out table is damaged", err);
	if (!(version == 1 ? parse_tables_v1(pack, in) : parse_tables_v2(pack, in)))
		return bad_index(pack, "the index's size does not fit its number of objects", err);
	return 0;
}

const uint8_t *pack_id_at(const struct pack *pack, uint32_t position)
{
	return pack->tables.ids + position * pack->tables.id_stride;
}

int pack_offset_at(uint64_t *out, const struct pack *pack, uint32_t position, struct vcs_error *err)
{
	const struct pack_index_tables *tables = &pack->tables;

	*out = load_be32(tables->offsets + position * tables->offset_stride);
	if (tables->crcs && *out & PACK_INDEX_LARGE_OFFSET) {
		struct span large = tables->large_offsets;
		uint64_t slot = *out - PACK_INDEX_LARGE_OFFSET;

		if (slot >= large.size / sizeof(uint64_t))
			return bad_index(pack, "a 64-bit offset is missing", err);
		*out = load_be64(large.data + slot * sizeof(uint64_t));
	}
	if (*out < PACK_HEADER_SIZE || *out >= pack->data.size - pack->hash->digest_size)
		return bad_index(pack, "an offset lies outside the pack", err);
	return 0;
}

bool pack_crc_at(uint32_t *out, const struct pack *pack, uint32_t position)
{
	if (!pack->tables.crcs)
		return false;
	*out = load_be32(pack->tables.crcs + position * sizeof(uint32_t));
	return true;
}

bool pack_find(uint32_t *position, const struct pack *pack, const struct vcs_oid *id)
{
	uint32_t low = count_below(pack, id->bytes[0]), end = count_below(pack, id->bytes[0] + 1U);
	uint64_t key = load_be64(id->bytes);
	size_t size = pack->hash->digest_size;

	for (uint32_t high = end; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		const uint8_t *other = pack_id_at(pack, middle);
		uint64_t other_key = load_be64(other);

		if (other_key == key ? memcmp(other, id->bytes, size) < 0 : other_key < key)
			low = middle + 1;
		else
			high = middle;
	}
	*position = low;
	return low < end && !memcmp(pack_id_at(pack, low), id->bytes, size);
}

static bool ends_with_its_checksum(struct span file, const struct vcs_hash *hash)
{
	uint8_t digest[HASH_MAX_DIGEST_SIZE];
	size_t size = file.size - hash->digest_size;

	hash_buffer(digest, hash, file.data, size);
	return !memcmp(digest, file.data + size, hash->digest_size);
}

int pack_verify_index(const struct pack *pack, struct vcs_error *err)
{
	if (!ends_with_its_checksum(pack->index, pack->hash))
		return bad_index(pack, "the index does not match its checksum", err);
	for (uint32_t i = 0; i < pack->count; i++) {
		const uint8_t *id = pack_id_at(pack, i);

		/* Git accepts a pack that holds an object twice. */
		if (i && memcmp(pack_id_at(pack, i - 1), id, pack->hash->digest_size) > 0)
			return bad_index(pack, "the ids are out of order", err);
		if (i < count_below(pack, id[0]) || i >= count_below(pack, id[0] + 1U))
			return bad_index(pack, "the fan-out table does not fit the ids", err);
	}
	return 0;
}

int pack_verify_data(const struct pack *pack, struct vcs_error *err)
{
	if (ends_with_its_checksum(pack->data, pack->hash))
		return 0;
	return error_set(err, VCS_ECORRUPT,
			 "%s: the pack does not match its checksum; restore it from another copy",
			 pack->path);
}
