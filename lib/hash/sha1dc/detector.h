#ifndef LIB_HASH_SHA1DC_DETECTOR_H
#define LIB_HASH_SHA1DC_DETECTOR_H

/*
 * Finds blocks that complete a SHA-1 collision, by Stevens and Shumow's method. Every known attack
 * follows one of 32 disturbance vectors, each of which fixes how the two blocks differ.
 *
 * 1. Hashing logs each block and the chain before it, a row of lanes at a time.
 * 2. The bits of the expanded message that an attack must set in certain ways are sliced into
 *    planes, with one bit for each block of the log.
 * 3. When the log is full, boolean operations on the planes screen all its blocks at once.
 * 4. The 5% that pass are suspects. They are compressed again, a row at a time, beside the blocks
 *    that they would collide with.
 *
 * A detector gives one verdict on all the blocks that it has seen, of however many messages.
 */

#include "lib/hash/sha.h"
#include "lib/hash/sha1dc/vectors.h"

#define SHA1_BLOCK_WORDS 16
#define SHA1_CHAIN_WORDS 5
/* An entry of the log is a block and then its chain. */
#define ENTRY_WORDS (SHA1_BLOCK_WORDS + SHA1_CHAIN_WORDS)
/* A longer log would not fit the first-level cache. */
#define LOG_ENTRIES 256
/* Rows are sliced in groups, which fill a register with one byte of each word. */
#define GROUP_ROWS 4

/* In these arrays of rows, and the detector's, word W of lane L is at [W * lanes + L]. */
struct suspects {
	_Alignas(CACHE_LINE) uint32_t entries[ENTRY_WORDS * HASH_MAX_LANES];
	uint32_t differences[SHA1_BLOCK_WORDS * HASH_MAX_LANES];
	uint32_t meets_late[HASH_MAX_LANES]; /* all ones for step 65, zero for step 58 */
	/* The chains after each suspect, and after the block that it would collide with. */
	uint32_t own_chains[SHA1_CHAIN_WORDS * HASH_MAX_LANES];
	uint32_t other_chains[SHA1_CHAIN_WORDS * HASH_MAX_LANES];
	unsigned lanes, count;
};

struct detector {
	_Alignas(CACHE_LINE) uint32_t log[ENTRY_WORDS * LOG_ENTRIES];
	uint32_t group[GROUP_ROWS * SCREENED_WORDS * HASH_MAX_LANES];
	uint8_t planes[PLANE_COUNT][LOG_ENTRIES / 8];
	uint8_t passed[VECTOR_COUNT][LOG_ENTRIES / 8];
	/* Blocks that came singly, until they make a row. */
	uint8_t waiting_blocks[HASH_MAX_LANES][SHA_BLOCK_SIZE];
	uint32_t waiting_chains[HASH_MAX_LANES][8];
	struct suspects suspects;
	const struct screen *screen;
	unsigned rows, waiting;
	bool attacked;
};

/* The detector's loops in one instruction set; template.h makes them. */
struct screen {
	const char *name;
	unsigned lanes, needs;
	/* Hashes as a kernel of @lanes does, and logs. */
	void (*compress)(struct detector *detector, void *const chains[],
			 const uint8_t *const blocks[], size_t count);
	void (*log_waiting)(struct detector *detector);
	/* Slices the group of rows that has just been completed. */
	void (*slice)(struct detector *detector);
	/* Sets @passed from @planes. */
	void (*test)(struct detector *detector);
	void (*recompress)(struct suspects *suspects);
};

extern const struct screen screen_avx512, screen_avx2, screen_neon, screen_portable;

/* Those that this CPU runs, fastest first; NULL past the last. */
const struct screen *screen_at(size_t index);

void detector_init(struct detector *detector, const struct screen *screen);
/* For a screen, once it has written a row. */
void detector_row_logged(struct detector *detector);
/* Whether any block since detector_init() completes a collision. */
bool detector_finish(struct detector *detector);

/* Logs a block that is about to be absorbed into @chain by other means. */
static inline void detector_add(struct detector *detector, const void *chain, const uint8_t *block)
{
	memcpy(detector->waiting_blocks[detector->waiting], block, SHA_BLOCK_SIZE);
	memcpy(detector->waiting_chains[detector->waiting], chain,
	       sizeof(uint32_t[SHA1_CHAIN_WORDS]));
	if (++detector->waiting == detector->screen->lanes) {
		detector->screen->log_waiting(detector);
		detector->waiting = 0;
	}
}

/* Whether any of the recompressed @suspects collides. */
bool suspects_collide(const struct suspects *suspects);

#endif
