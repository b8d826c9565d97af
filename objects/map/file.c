#include "objects/map/file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/file.h"

static int damaged(const struct map_file *file, const char *cause, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT,
			 "translation table %s is damaged: %s; restore it from a copy", file->path,
			 cause);
}

static bool take_array(struct span *out, struct span *in, uint64_t count, size_t item_size)
{
	return count <= in->size / item_size && cursor_take(out, in, (size_t)count * item_size);
}

static bool take_algorithm(struct span *in, const struct vcs_hash *hash)
{
	char expected[MAP_NAME_SIZE] = { 0 };
	struct span name;
	uint32_t width;

	memcpy(expected, hash->name, strnlen(hash->name, sizeof(expected)));
	return cursor_take(&name, in, sizeof(expected)) && cursor_take_be32(&width, in) &&
	       span_equal(name, span_of(expected, sizeof(expected))) && width == hash->digest_size;
}

static bool take_sections(struct map_file *file, struct span *in)
{
	uint64_t original_size;

	if (!cursor_take_be32(&file->count, in) || !cursor_take_be32(&file->original_count, in) ||
	    !cursor_take_be64(&original_size, in))
		return false;
	for (int side = 0; side < MAP_SIDES; side++)
		if (!take_array(&file->fanouts[side], in, MAP_FANOUT, MAP_POSITION_SIZE))
			return false;
	for (int side = 0; side < MAP_SIDES; side++)
		if (!take_array(&file->ids[side], in, file->count, file->hashes[side]->digest_size))
			return false;
	return take_array(&file->positions, in, file->count, MAP_POSITION_SIZE) &&
	       take_array(&file->flags, in, file->count, 1) &&
	       take_array(&file->original_index, in, file->original_count,
			  MAP_ORIGINAL_ENTRY_SIZE) &&
	       take_array(&file->original_bytes, in, original_size, 1) &&
	       in->size == file->hashes[MAP_OWN]->digest_size;
}

/* How many ids on @side start with a byte below @limit. */
static uint32_t count_below(const struct map_file *file, enum map_side side, size_t limit)
{
	return limit ? load_be32(file->fanouts[side].data + (limit - 1) * MAP_POSITION_SIZE) : 0;
}

static bool fanout_rises(const struct map_file *file, enum map_side side)
{
	for (size_t byte = 0; byte < MAP_FANOUT; byte++)
		if (count_below(file, side, byte) > count_below(file, side, byte + 1))
			return false;
	return count_below(file, side, MAP_FANOUT) == file->count;
}

static int parse(struct map_file *file, struct vcs_error *err)
{
	struct span in = file->data;
	uint32_t version;

	if (!cursor_skip_prefix(&in, MAP_MAGIC) || !cursor_take_be32(&version, &in) || !version)
		return damaged(file, "it lacks the signature of a table", err);
	if (version > MAP_VERSION)
		return error_set(err, VCS_EUNSUPPORTED,
				 "translation table %s has format version %" PRIu32
				 ", but this vcs reads only version %d; upgrade vcs",
				 file->path, version, MAP_VERSION);
	if (!take_algorithm(&in, file->hashes[MAP_OWN]))
		return damaged(file, "it is not for this repository's hash", err);
	if (!take_algorithm(&in, file->hashes[MAP_OTHER]))
		return damaged(file, "it is not for the hash that its directory names", err);
	if (!take_sections(file, &in))
		return damaged(file, "its length does not fit its header", err);
	if (!fanout_rises(file, MAP_OWN) || !fanout_rises(file, MAP_OTHER))
		return damaged(file, "its fan-out is out of order", err);
	return 0;
}

int map_file_open(struct map_file *file, const char *path,
		  const struct vcs_hash *const hashes[MAP_SIDES], struct vcs_error *err)
{
	int rc;

	*file = (struct map_file){ .path = strdup(path),
				   .hashes = { hashes[MAP_OWN], hashes[MAP_OTHER] } };
	rc = file->path ? file_map(&file->data, path, err) : error_no_memory(err);
	if (!rc)
		rc = parse(file, err);
	if (rc)
		map_file_release(file);
	return rc;
}

void map_file_release(struct map_file *file)
{
	file_unmap(&file->data);
	free(file->path);
	*file = (struct map_file){ 0 };
}

struct map_pair map_file_pair(const struct map_file *file, uint32_t position)
{
	return (struct map_pair){
		oid_from_raw(map_file_id(file, MAP_OWN, position), file->hashes[MAP_OWN]),
		oid_from_raw(map_file_id(file, MAP_OTHER, position), file->hashes[MAP_OTHER]),
		file->flags.data[position],
	};
}

bool map_file_find(uint32_t *rank, const struct map_file *file, enum map_side side,
		   const struct vcs_oid *id)
{
	size_t width = file->hashes[side]->digest_size;
	uint32_t low = count_below(file, side, id->bytes[0]);
	uint32_t high = count_below(file, side, (size_t)id->bytes[0] + 1);

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		int order = memcmp(map_file_ranked_id(file, side, middle), id->bytes, width);

		if (!order) {
			*rank = middle;
			return true;
		}
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	*rank = low;
	return false;
}

static uint32_t original_position(const struct map_file *file, uint32_t index)
{
	return load_be32(file->original_index.data + index * MAP_ORIGINAL_ENTRY_SIZE);
}

/* The total size of the first @count originals. */
static uint64_t originals_size(const struct map_file *file, uint32_t count)
{
	const uint8_t *index = file->original_index.data;

	return count ? load_be64(index + count * MAP_ORIGINAL_ENTRY_SIZE - sizeof(uint64_t)) : 0;
}

bool map_file_original_at(struct span *out, uint32_t *position, const struct map_file *file,
			  uint32_t index)
{
	uint64_t start = originals_size(file, index), end = originals_size(file, index + 1);

	*position = original_position(file, index);
	if (*position >= file->count || start > end || end > file->original_bytes.size)
		return false;
	*out = span_of(file->original_bytes.data + start, (size_t)(end - start));
	return true;
}

bool map_file_original(struct span *out, const struct map_file *file, uint32_t position)
{
	uint32_t low = 0, high = file->original_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2, found = original_position(file, middle);

		if (found == position)
			return map_file_original_at(out, &found, file, middle);
		if (found < position)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

static bool checksum_matches(const struct map_file *file)
{
	const struct vcs_hash *hash = file->hashes[MAP_OWN];
	size_t size = file->data.size - hash->digest_size;
	uint8_t digest[HASH_MAX_DIGEST_SIZE];

	hash_buffer(digest, hash, file->data.data, size);
	return !memcmp(digest, file->data.data + size, hash->digest_size);
}

/* Strictly rising ids also prove that no position occurs twice. */
static bool ids_rise(const struct map_file *file, enum map_side side)
{
	const uint8_t *previous = NULL;

	for (uint32_t rank = 0; rank < file->count; rank++) {
		const uint8_t *id = map_file_ranked_id(file, side, rank);

		if (rank < count_below(file, side, id[0]) ||
		    rank >= count_below(file, side, (size_t)id[0] + 1) ||
		    (previous && memcmp(previous, id, file->hashes[side]->digest_size) >= 0))
			return false;
		previous = id;
	}
	return true;
}

static bool fields_are_in_range(const struct map_file *file)
{
	for (uint32_t i = 0; i < file->count; i++) {
		uint8_t flags = file->flags.data[i];

		if ((flags && (flags & ~MAP_PADDED) != MAP_ABSENT) ||
		    load_be32(file->positions.data + i * MAP_POSITION_SIZE) >= file->count)
			return false;
	}
	return true;
}

static bool originals_rise(const struct map_file *file)
{
	struct span bytes;
	uint32_t position;

	for (uint32_t i = 0; i < file->original_count; i++)
		if (!map_file_original_at(&bytes, &position, file, i) ||
		    (i && position <= original_position(file, i - 1)))
			return false;
	return originals_size(file, file->original_count) == file->original_bytes.size;
}

int map_file_check_sum(const struct map_file *file, struct vcs_error *err)
{
	return checksum_matches(file) ? 0 : damaged(file, "its checksum does not match", err);
}

int map_file_check(const struct map_file *file, struct vcs_error *err)
{
	int rc = map_file_check_sum(file, err);

	if (rc)
		return rc;
	if (!fields_are_in_range(file))
		return damaged(file, "a position or a flag is out of range", err);
	if (!ids_rise(file, MAP_OWN) || !ids_rise(file, MAP_OTHER))
		return damaged(file, "its ids are out of order", err);
	if (!originals_rise(file))
		return damaged(file, "its original bytes are out of order", err);
	return 0;
}
