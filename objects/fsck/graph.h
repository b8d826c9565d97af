#ifndef OBJECTS_FSCK_GRAPH_H
#define OBJECTS_FSCK_GRAPH_H

/*
 * Lists of links that share their parts. A node lists either targets or other nodes, and never
 * changes, so the versions of a directory can all point to one node for the entries they have in
 * common. That keeps memory, and the time to follow every link, in step with the size of the
 * deltas rather than of the trees.
 */

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/error.h"

#define GRAPH_EMPTY_NODE 0
#define GRAPH_BLOCK_COUNT ((size_t)1 << 16)

enum node_contents {
	NODE_OF_TARGETS,
	NODE_OF_NODES,
};

/* Each pass over the graph has its own mark, and enters a node once. */
enum graph_pass {
	PASS_PROMISE = 1 << 0,
	PASS_REACH = 1 << 1,
};

/* Zero-initialise. A node is the address of its first word: a block, then a place in it. */
struct graph {
	uint32_t *blocks[GRAPH_BLOCK_COUNT];
	atomic_uint block_count;
};

/* The room left in one thread's block; zero-initialise. */
struct graph_writer {
	uint32_t next;
	uint32_t left;
};

/* Stores the list @items, which it may overwrite. Threads may add at the same time. */
MUST_CHECK int graph_add(uint32_t *node, struct graph *graph, struct graph_writer *writer,
			 enum node_contents contents, uint32_t *items, size_t count,
			 struct vcs_error *err);

typedef int target_visitor(void *context, uint32_t target, struct vcs_error *err);
/* Visits the targets under @node in order, except in nodes that @pass has entered before. */
MUST_CHECK int graph_each_new_target(struct graph *graph, uint32_t node, enum graph_pass pass,
				     target_visitor *visit, void *context, struct vcs_error *err);
void graph_release(struct graph *graph);

#endif
