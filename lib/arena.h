#ifndef LIB_ARENA_H
#define LIB_ARENA_H

/*
 * Memory that is only added to, and freed all at once. Past a budget it comes from a mapped
 * temporary file instead of the heap, so the kernel may page it out and users see no difference.
 */

#include <pthread.h>

#include "lib/file.h"

struct arena {
	pthread_mutex_t lock;
	size_t heap_left;
	const char *spill_dir;
	int spill_fd;
	uint64_t spill_size;
	struct arena_block *blocks;
	size_t block_count;
	size_t block_capacity;
};

/* The block that one thread is filling; zero-initialise. */
struct arena_cursor {
	uint8_t *next;
	size_t left;
};

/* @spill_dir must outlive the arena. */
void arena_init(struct arena *arena, size_t heap_budget, const char *spill_dir);
/* *@out is aligned for 32-bit words. Threads may call this at once, each with its own cursor. */
MUST_CHECK int arena_take(void **out, struct arena *arena, struct arena_cursor *cursor, size_t size,
			  struct vcs_error *err);
void arena_release(struct arena *arena);

#endif
