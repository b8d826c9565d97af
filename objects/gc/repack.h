#ifndef OBJECTS_GC_REPACK_H
#define OBJECTS_GC_REPACK_H

/* What the steps of gc share. The new pack does not depend on the number of threads. */

#include "lib/arena.h"
#include "objects/gc/gc.h"
#include "objects/gc/workspace.h"
#include "objects/store/bulk/walk.h"

enum item_flag {
	ITEM_IN_SETTLED_PACK = 1 << 0, /* this copy or a later one */
	ITEM_DISPOSABLE = 1 << 1,      /* this copy or a later one is to be deleted */
	ITEM_PACKED = 1 << 2,	       /* it goes into the new pack */
	ITEM_RANKED = 1 << 3,	       /* it has its place in the order */
};

/* One for each number of the inventory. */
struct item {
	uint64_t size;
	uint64_t stored_size;	  /* of its zlib stream in an old pack, or else of @new_delta */
	const uint8_t *new_delta; /* compressed; without it, a delta is the stored one */
	uint32_t new_delta_size;  /* inflated */
	uint32_t base;		  /* in the new pack, or NO_OBJECT */
	uint32_t name_hash;
	uint32_t tree;	 /* of a commit, or NO_OBJECT */
	uint32_t time;	 /* of a commit */
	uint16_t height; /* of the longest chain of reused deltas that rests on it */
	uint8_t type;
	uint8_t flags;
};

struct old_pack {
	bool kept;
	bool settled; /* it is sure to stay, so other copies of its objects can go */
};

struct repack_worker {
	_Alignas(CACHE_LINE) struct odb_reader reader;
	struct codec codec;
	struct arena_cursor cursor;
	struct buffer body;
};

struct repack {
	struct vcs_repo *repo;
	const struct gc_options *options;
	struct gc_workspace *workspace;
	struct gc_report *report;
	unsigned threads;
	unsigned window;
	unsigned depth;

	struct inventory inventory;
	struct old_pack *packs; /* as in the inventory */
	struct item *items;
	uint32_t *order; /* the numbers that go into the new pack */
	uint32_t count;	 /* of those */
	struct arena new_deltas;
	struct repack_worker *workers;
	struct vcs_oid checksum; /* of the new pack */
};

/* Chooses what to pack, and checks one copy of everything that is to be deleted. */
MUST_CHECK int repack_survey(struct repack *repack, struct vcs_error *err);
/* Commits, newest first; tags; then trees and blobs as those commits reach and name them. */
MUST_CHECK int repack_order_by_recency(struct repack *repack, struct vcs_error *err);
MUST_CHECK int repack_find_deltas(struct repack *repack, struct vcs_error *err);
/* Changes the order so that bases come before their deltas. */
MUST_CHECK int repack_order_by_family(struct repack *repack, struct vcs_error *err);
/* Writes the pack in the scratch directory, and reads it back. */
MUST_CHECK int repack_write(struct repack *repack, struct vcs_error *err);
/* Publishes it, and deletes the old packs and loose files. */
MUST_CHECK int repack_replace(struct repack *repack, struct vcs_error *err);

/* Deletes old temporary files, and what is left of half-deleted packs. */
MUST_CHECK int prune_leftovers(const struct gc_workspace *workspace, struct vcs_error *err);
/* Whether its .keep or .promisor file is there now. */
bool pack_is_kept(const struct pack *pack);
/* Whether it is kept, and no repack of git's that may be running thinks otherwise. */
bool pack_is_settled(const struct pack *pack);

#endif
