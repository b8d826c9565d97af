#ifndef OBJECTS_STORE_BULK_DELTA_SEARCH_H
#define OBJECTS_STORE_BULK_DELTA_SEARCH_H

/*
 * Finds bases for the objects that would otherwise be packed whole. They are sorted by type, name
 * and falling size, and each is tried against the few before it. A base is always earlier in that
 * list, and kept deltas are not in it, so no cycle can form. Threads do not change the result.
 */

#include "lib/parallel.h"
#include "objects/store/bulk/inventory.h"

#define DELTA_DEFAULT_WINDOW 10
#define DELTA_DEFAULT_DEPTH 50

struct delta_candidate {
	uint64_t size;
	uint32_t number; /* in the inventory */
	uint32_t name_hash;
	uint16_t height; /* of the longest chain of kept deltas that rests on it */
	bool only_base;	 /* it is left out of a thin pack */
};

struct delta_search {
	const struct inventory *inventory;
	const struct delta_candidate *candidates; /* their order breaks ties */
	size_t count;
	unsigned threads; /* not 0 */
	unsigned window;
	unsigned depth;
	size_t memory;	    /* for each thread; past it the window narrows */
	bool compare_again; /* also objects that lie whole in one pack with deltas */
	const struct progress *progress;
	/* Runs on any worker, at most once for each @number. */
	int (*found)(void *context, unsigned worker, uint32_t number, uint32_t base,
		     struct span delta, struct vcs_error *err);
	void *context;
};

MUST_CHECK int delta_search_run(const struct delta_search *search, struct vcs_error *err);

/* The last bytes weigh most, so that a file's versions sort together, and near its kind. */
static inline uint32_t name_hash_of_entry(uint32_t tree_hash, struct span name)
{
	uint32_t hash = (tree_hash >> 2) + ((uint32_t)'/' << 24);

	for (size_t i = 0; i < name.size; i++)
		hash = (hash >> 2) + ((uint32_t)name.data[i] << 24);
	return hash;
}

#endif
