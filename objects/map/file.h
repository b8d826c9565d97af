#ifndef OBJECTS_MAP_FILE_H
#define OBJECTS_MAP_FILE_H

/* One file of a table, mapped. docs/formats.md has the layout. For objects/map/ alone. */

#include "objects/map/table.h"

#define MAP_MAGIC "VCSMAP\r\n"
#define MAP_VERSION 1
#define MAP_NAME_SIZE 32
#define MAP_FANOUT 256
#define MAP_POSITION_SIZE sizeof(uint32_t)
#define MAP_ORIGINAL_ENTRY_SIZE (MAP_POSITION_SIZE + sizeof(uint64_t))
#define MAP_MAX_PAIRS UINT32_MAX

#define MAP_SUFFIX ".map"
#define MAP_TEMPORARY_PREFIX "tmp-"

#define MAP_SIDES 2

/* A position counts pairs by rising own id; a rank counts them by rising id on either side. */
struct map_file {
	char *path;
	struct span data;
	const struct vcs_hash *hashes[MAP_SIDES];
	uint32_t count;
	uint32_t original_count;
	struct span fanouts[MAP_SIDES];
	struct span ids[MAP_SIDES]; /* both by position */
	struct span positions;	    /* by rank of the other id */
	struct span flags;
	struct span original_index;
	struct span original_bytes;
};

/* Checks what takes constant time, which is enough to keep every later read in bounds. */
MUST_CHECK int map_file_open(struct map_file *file, const char *path,
			     const struct vcs_hash *const hashes[MAP_SIDES], struct vcs_error *err);
void map_file_release(struct map_file *file);
/* Both read all of it; the second also checks ranges and order. */
MUST_CHECK int map_file_check_sum(const struct map_file *file, struct vcs_error *err);
MUST_CHECK int map_file_check(const struct map_file *file, struct vcs_error *err);

static inline const uint8_t *map_file_id(const struct map_file *file, enum map_side side,
					 uint32_t position)
{
	return file->ids[side].data + position * file->hashes[side]->digest_size;
}

/* In range even if the file is damaged. */
static inline uint32_t map_file_position(const struct map_file *file, enum map_side side,
					 uint32_t rank)
{
	uint32_t position =
		side == MAP_OWN ? rank : load_be32(file->positions.data + rank * MAP_POSITION_SIZE);

	return MIN_OF(position, file->count - 1);
}

static inline const uint8_t *map_file_ranked_id(const struct map_file *file, enum map_side side,
						uint32_t rank)
{
	return map_file_id(file, side, map_file_position(file, side, rank));
}

/* The flags of a pair that is recorded twice: computed wins, then padded. */
static inline uint8_t map_flags_combine(uint8_t a, uint8_t b)
{
	return a && b ? a | b : 0;
}

struct map_pair map_file_pair(const struct map_file *file, uint32_t position);
/* Whether @id is there. *@rank is that of the first id that is not below it. */
bool map_file_find(uint32_t *rank, const struct map_file *file, enum map_side side,
		   const struct vcs_oid *id);
/* Entry @index of the original bytes; false if it is damaged. */
bool map_file_original_at(struct span *out, uint32_t *position, const struct map_file *file,
			  uint32_t index);
bool map_file_original(struct span *out, const struct map_file *file, uint32_t position);

#endif
