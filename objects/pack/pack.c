#include "objects/pack/pack.h"

#include <inttypes.h>
#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/pack/held.h"
#include "objects/pack/pack_index.h"
#include "objects/pack/varint.h"

static int bad_pack(const struct pack *pack, const char *cause, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "%s: %s; restore it from another copy", pack->path,
			 cause);
}

static int map_data(uint32_t *count, struct pack *pack, struct vcs_error *err)
{
	struct span in;
	uint32_t version;
	int rc = pack->path ? file_map(&pack->data, pack->path, err) : error_no_memory(err);

	if (rc)
		return rc;
	in = pack->data;
	if (in.size < PACK_HEADER_SIZE + pack->hash->digest_size)
		return bad_pack(pack, "the pack is cut short", err);
	if (!cursor_skip_prefix(&in, PACK_SIGNATURE) || !cursor_take_be32(&version, &in) ||
	    !cursor_take_be32(count, &in))
		return bad_pack(pack, "it does not start like a pack", err);
	if (version != 2 && version != 3)
		return error_set(err, VCS_EUNSUPPORTED,
				 "%s: pack version %" PRIu32
				 " is unknown; the file is damaged or needs a newer vcs",
				 pack->path, version);
	if (*count > in.size)
		return bad_pack(pack, "the pack is too short for its number of objects", err);
	return 0;
}

int pack_open_data(struct pack *pack, const char *path, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	int rc;

	*pack = (struct pack){ .hash = hash, .path = strdup(path) };
	rc = map_data(&pack->count, pack, err);
	if (rc)
		pack_release(pack);
	return rc;
}

static int check_pair(const struct pack *pack, uint32_t count, struct vcs_error *err)
{
	size_t size = pack->hash->digest_size;

	if (count != pack->count)
		return bad_pack(pack, "the pack and its index differ in their number of objects",
				err);
	if (memcmp(pack->data.data + pack->data.size - size,
		   pack->index.data + pack->index.size - 2 * size, size) != 0)
		return bad_pack(pack, "the pack is cut short or does not match its index", err);
	return 0;
}

int pack_open(struct pack *pack, const char *index_path, const struct vcs_hash *hash,
	      struct vcs_error *err)
{
	struct buffer path = { 0 };
	uint32_t count;
	int rc;

	*pack = (struct pack){ .hash = hash };
	if (!string_ends_with(index_path, ".idx"))
		return error_set(err, VCS_EINVALID, "%s: the name of an index ends in .idx",
				 index_path);
	buffer_append(&path, index_path, strlen(index_path) - strlen("idx"));
	buffer_append_string(&path, "pack");
	pack->path = buffer_detach(&path);
	pack->index_path = strdup(index_path);
	rc = pack->index_path ? map_data(&count, pack, err) : error_no_memory(err);
	if (!rc)
		rc = file_map(&pack->index, index_path, err);
	if (!rc)
		rc = pack_index_parse(pack, err);
	if (!rc)
		rc = check_pair(pack, count, err);
	if (rc)
		pack_release(pack);
	return rc;
}

void pack_release(struct pack *pack)
{
	file_unmap(&pack->data);
	file_unmap(&pack->index);
	free(pack->path);
	free(pack->index_path);
	*pack = (struct pack){ 0 };
}

struct span pack_bytes_from(const struct pack *pack, uint64_t offset)
{
	return span_of(pack->data.data + offset,
		       pack->data.size - pack->hash->digest_size - offset);
}

int pack_entry_blame(int code, const struct pack *pack, const struct pack_entry *entry,
		     struct vcs_error *err)
{
	return code ? error_wrap(err, code, "%s, entry at offset %" PRIu64, pack->path,
				 entry->offset) :
		      0;
}

static int bad_entry(const struct pack *pack, const struct pack_entry *entry, const char *cause,
		     struct vcs_error *err)
{
	return pack_entry_blame(error_set(err, VCS_ECORRUPT, "%s", cause), pack, entry, err);
}

/* The first byte has three bits of kind and the lowest four of the size. */
static bool take_kind_and_size(struct pack_entry *out, struct span *in)
{
	uint64_t high = 0;
	uint8_t first;

	if (!cursor_take_byte(&first, in) ||
	    (first & VARINT_MORE && !cursor_take_size_varint(&high, in)) || high > UINT64_MAX >> 4)
		return false;
	out->kind = first >> 4 & 7;
	out->size = high << 4 | (first & 15);
	return true;
}

int pack_entry_parse(struct pack_entry *out, const struct pack *pack, uint64_t offset,
		     struct vcs_error *err)
{
	struct span in, base_id;
	uint64_t distance;

	*out = (struct pack_entry){ .offset = offset };
	if (offset < PACK_HEADER_SIZE || offset >= pack->data.size - pack->hash->digest_size)
		return bad_entry(pack, out, "it lies outside the pack", err);
	in = pack_bytes_from(pack, offset);
	if (!take_kind_and_size(out, &in))
		return bad_entry(pack, out, "its header is malformed", err);
	if (out->kind == PACK_OFS_DELTA) {
		if (!cursor_take_offset_varint(&distance, &in) || !distance ||
		    distance > offset - PACK_HEADER_SIZE)
			return bad_entry(pack, out, "the offset of its delta base is out of range",
					 err);
		out->base_offset = offset - distance;
	} else if (out->kind == PACK_REF_DELTA) {
		if (!cursor_take(&base_id, &in, pack->hash->digest_size))
			return bad_entry(pack, out, "its header is cut short", err);
		out->base_id = base_id.data;
	} else if (out->kind < VCS_OBJECT_COMMIT || out->kind > VCS_OBJECT_TAG) {
		return bad_entry(pack, out, "its type is unknown", err);
	}
	out->data_offset = (uint64_t)(in.data - pack->data.data);
	return pack_entry_blame(inflated_size_check(out->size, in.size, err), pack, out, err);
}

int pack_entry_base(uint64_t *offset, const struct pack *pack, const struct pack_entry *delta,
		    struct vcs_error *err)
{
	struct vcs_oid id;
	uint32_t position;

	*offset = delta->base_offset;
	if (delta->kind == PACK_OFS_DELTA)
		return 0;
	id = oid_from_raw(delta->base_id, pack->hash);
	if (pack_find(&position, pack, &id))
		return pack_offset_at(offset, pack, position, err);
	return pack_entry_blame(error_set(err, VCS_ECORRUPT, "its delta base %s is not in the pack",
					  oid_hex(&id, pack->hash).text),
				pack, delta, err);
}

int pack_entry_inflate(struct buffer *out, size_t *stored_size, struct codec *codec,
		       const struct pack *pack, const struct pack_entry *entry,
		       struct vcs_error *err)
{
	int rc = inflate_held(out, entry->size, stored_size, codec,
			      pack_bytes_from(pack, entry->data_offset), err);

	return pack_entry_blame(rc, pack, entry, err);
}

int pack_entry_inflate_into(uint8_t *out, struct codec *codec, const struct pack *pack,
			    const struct pack_entry *entry, struct vcs_error *err)
{
	size_t stored_size;
	int rc = codec_inflate(out, (size_t)entry->size, &stored_size, codec,
			       pack_bytes_from(pack, entry->data_offset), err);

	return pack_entry_blame(rc, pack, entry, err);
}

int pack_entry_patch(struct buffer *out, size_t *stored_size, struct buffer *delta,
		     struct codec *codec, const struct pack *pack, const struct pack_entry *entry,
		     struct span base, struct vcs_error *err)
{
	int rc = pack_entry_inflate(delta, stored_size, codec, pack, entry, err);

	return rc ? rc :
		    pack_entry_blame(delta_apply(out, base, buffer_span(delta), err), pack, entry,
				     err);
}

int pack_entry_stream(size_t *stored_size, struct codec *codec, const struct pack *pack,
		      const struct pack_entry *entry, chunk_sink *sink, void *context,
		      struct vcs_error *err)
{
	struct watched_sink watched = { .sink = sink, .context = context };
	int rc = codec_inflate_stream(stored_size, codec, pack_bytes_from(pack, entry->data_offset),
				      entry->size, watched_sink_write, &watched, err);

	return watched.failed ? rc : pack_entry_blame(rc, pack, entry, err);
}
