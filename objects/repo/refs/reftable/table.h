#ifndef OBJECTS_REPO_REFS_REFTABLE_TABLE_H
#define OBJECTS_REPO_REFS_REFTABLE_TABLE_H

/* The frame of one table: its header, its footer and the sizes that its blocks are made of. */

#include "objects/repo/refs/reftable/record.h"

#define REFTABLE_BLOCK_HEADER_SIZE 4 /* the section, then a length of 24 bits */
#define REFTABLE_RESTART_SIZE 3
#define REFTABLE_RESTART_COUNT_SIZE 2
#define REFTABLE_TYPE_BITS 3
/* A shared prefix is stored once, so without a limit a small file could name a huge amount. */
#define REFTABLE_MAX_KEY_SIZE (64 * KIB)

struct reftable {
	const char *name; /* borrowed, for messages */
	const struct vcs_hash *hash;
	struct span blocks; /* borrowed: the file up to its footer */
	size_t header_size; /* the first block is at position 0 and includes the header */
	size_t block_size;  /* 0 if blocks are not padded */
	uint64_t min_update_index;
	uint64_t max_update_index;
	/* Positions, or 0. */
	size_t ref_index;
	size_t objects;
	size_t logs;
	size_t log_index;
};

/* Does no I/O and allocates nothing. Fails with VCS_ECORRUPT or VCS_EUNSUPPORTED. */
MUST_CHECK int reftable_parse(struct reftable *out, struct span file, const char *name,
			      const struct vcs_hash *hash, struct vcs_error *err);

void reftable_append_header(struct buffer *out, const struct reftable *table);
void reftable_append_footer(struct buffer *out, const struct reftable *table);

static inline size_t load_be24(const uint8_t *from)
{
	return (size_t)from[0] << 16 | load_be16(from + 1);
}

static inline void store_be24(uint8_t *to, size_t value)
{
	to[0] = (uint8_t)(value >> 16);
	store_be16(to + 1, (uint16_t)value);
}

#endif
