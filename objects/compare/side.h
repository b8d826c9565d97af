#ifndef OBJECTS_COMPARE_SIDE_H
#define OBJECTS_COMPARE_SIDE_H

/*
 * One repository, reduced to what a comparison needs. Each tree, commit and tag becomes pieces: a
 * digest of the bytes outside ids, and the numbers of what the ids name.
 */

#include "lib/arena.h"
#include "objects/compare/compare.h"
#include "objects/store/bulk/walk.h"

/* The number of the all-zero id. */
#define NULL_LINK (NO_OBJECT - 1)
#define PIECE_MAX_ENTRIES 64

struct compare_piece {
	struct vcs_oid digest;
	const struct compare_piece *walked_with; /* the other side's, once their links are paired */
	uint64_t gitlinks;			 /* of a tree: a bit for each link that is one */
	uint32_t count;
	uint32_t links[];
};

enum compare_node_flag {
	COMPARE_INTACT = 1 << 0,    /* it matches its id, and its links could be read */
	COMPARE_INTRICATE = 1 << 1, /* a commit or tag whose digest does not decide */
	COMPARE_REACHED = 1 << 2,
	COMPARE_BLAMED = 1 << 3, /* its damage is in the report */
};

struct compare_node {
	union {
		struct compare_piece **pieces;
		uint64_t stored_size; /* of a blob's zlib stream; 0 if it is loose */
	};
	char *damage;
	union {
		uint32_t piece_count;
		uint32_t twin; /* of a blob in OLD: NEW's object whose id it hashes to */
	};
	uint8_t type;
	uint8_t flags;
};

/* Ids that are not stored are numbered too, after those of the inventory. It must not move. */
struct compare_side {
	struct vcs_repo *repo;
	struct inventory inventory;
	struct compare_node *nodes; /* of the stored ones */
	struct numbers partners;    /* of all: the other side's number, or NO_OBJECT */
	struct oid_set absent;
	pthread_mutex_t lock; /* for those two, during the scan */
	struct oid_set shallow;
	struct arena arena;
	struct odb_reader reader;
};

/* Lists the objects. Release the zeroed @side in any case. */
MUST_CHECK int compare_side_open(struct compare_side *side, struct vcs_repo *repo, unsigned threads,
				 struct vcs_error *err);
void compare_side_release(struct compare_side *side);

/* NO_OBJECT if @id has no number yet. */
uint32_t compare_side_find(const struct compare_side *side, const struct vcs_oid *id);
/* Numbers @id if need be. Threads may call this at once. */
MUST_CHECK int compare_side_number(uint32_t *out, struct compare_side *side,
				   const struct vcs_oid *id, struct vcs_error *err);
struct vcs_oid compare_side_id(const struct compare_side *side, uint32_t number);

/* NULL unless it is stored. */
static inline struct compare_node *compare_side_node(const struct compare_side *side,
						     uint32_t number)
{
	return number < side->inventory.count ? &side->nodes[number] : NULL;
}

/* Checks every object of both against its id, and fills in the nodes. */
MUST_CHECK int compare_scan(struct compare_side sides[2], const struct compare_options *options,
			    struct vcs_error *err);

/* One thread's part in that. */
struct compare_scanner {
	_Alignas(CACHE_LINE) struct compare_side *side;
	const struct inventory *twins; /* NEW's, while OLD is scanned */
	const struct vcs_hash *digest_hash;
	struct arena_cursor cursor;
	struct buffer text;
	struct oid_list links;
};

/* A piece for @text and the scanner's @links. */
MUST_CHECK int compare_piece_new(struct compare_piece **out, struct compare_scanner *scanner,
				 struct span text, struct vcs_error *err);
/* Gives @node room for @count pieces. */
MUST_CHECK int compare_node_reserve(struct compare_node *node, struct compare_scanner *scanner,
				    size_t count, struct vcs_error *err);

#endif
