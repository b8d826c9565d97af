#include "objects/fsck/graph.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_WORDS ((uint32_t)1 << 16)
#define NODE_MAX_ITEMS ((size_t)1024)

/* A node's first word: the marks of passes, this flag, and above them the count of items. */
#define HOLDS_NODES 0x80U
#define COUNT_SHIFT 8

static uint32_t *words_of(const struct graph *graph, uint32_t node)
{
	return graph->blocks[node / BLOCK_WORDS] + node % BLOCK_WORDS;
}

static int take_block(struct graph *graph, struct graph_writer *writer, struct vcs_error *err)
{
	/* Block 0 stays unused, so that no node has the address of the empty one. */
	unsigned block = atomic_fetch_add(&graph->block_count, 1) + 1;

	if (block >= GRAPH_BLOCK_COUNT)
		return error_set(err, VCS_ELIMIT, "the links between objects take over 16 GiB");
	graph->blocks[block] = malloc(BLOCK_WORDS * sizeof(uint32_t));
	if (!graph->blocks[block])
		return error_no_memory(err);
	*writer = (struct graph_writer){ block * BLOCK_WORDS, BLOCK_WORDS };
	return 0;
}

static int add_node(uint32_t *node, struct graph *graph, struct graph_writer *writer,
		    enum node_contents contents, const uint32_t *items, size_t count,
		    struct vcs_error *err)
{
	uint32_t size = (uint32_t)count + 1, *words;
	int rc = writer->left < size ? take_block(graph, writer, err) : 0;

	if (rc)
		return rc;
	words = words_of(graph, writer->next);
	words[0] = (uint32_t)count << COUNT_SHIFT | (contents == NODE_OF_NODES ? HOLDS_NODES : 0);
	memcpy(words + 1, items, count * sizeof(*items));
	*node = writer->next;
	writer->next += size;
	writer->left -= size;
	return 0;
}

int graph_add(uint32_t *node, struct graph *graph, struct graph_writer *writer,
	      enum node_contents contents, uint32_t *items, size_t count, struct vcs_error *err)
{
	int rc = 0;

	/* Each round packs the items into nodes and lists those instead, until one is left. */
	while (!rc && count && (count > 1 || contents == NODE_OF_TARGETS)) {
		size_t packed = 0;

		for (size_t at = 0; !rc && at < count; at += NODE_MAX_ITEMS)
			rc = add_node(&items[packed++], graph, writer, contents, items + at,
				      MIN_OF(count - at, NODE_MAX_ITEMS), err);
		count = packed;
		contents = NODE_OF_NODES;
	}
	*node = !rc && count ? items[0] : GRAPH_EMPTY_NODE;
	return rc;
}

/* Nodes nest five deep at most: three levels of 1,024 hold the runs of the largest tree. */
// NOLINTNEXTLINE(misc-no-recursion)
int graph_each_new_target(struct graph *graph, uint32_t node, enum graph_pass pass,
			  target_visitor *visit, void *context, struct vcs_error *err)
{
	uint32_t *words = node == GRAPH_EMPTY_NODE ? NULL : words_of(graph, node);
	int rc = 0;

	if (!words || words[0] & pass)
		return 0;
	words[0] |= pass;
	for (uint32_t i = 1; !rc && i <= words[0] >> COUNT_SHIFT; i++)
		rc = words[0] & HOLDS_NODES ?
			     graph_each_new_target(graph, words[i], pass, visit, context, err) :
			     visit(context, words[i], err);
	return rc;
}

void graph_release(struct graph *graph)
{
	for (size_t block = 1; block <= graph->block_count && block < GRAPH_BLOCK_COUNT; block++)
		free(graph->blocks[block]);
	graph->block_count = 0;
}
