/* Reads each repository once, in the order of its deltas. */

#include <stdlib.h>

#include "objects/compare/text.h"
#include "objects/compare/tree_pieces.h"

static int note_malformed(struct compare_side *side, const struct walk_object *object,
			  const char *cause, struct vcs_error *err)
{
	char **damage = &side->nodes[object->number].damage;

	*damage = string_format("%s %s: %s", object_type_name(object->type),
				oid_hex(&object->id, side->inventory.hash).text, cause);
	return *damage ? 0 : error_no_memory(err);
}

static int keep_tree(struct compare_node *node, struct compare_scanner *scanner,
		     const struct walk_object *tree, struct vcs_error *err)
{
	size_t count;
	const struct tree_cut *cuts = tree_cuts_of(&count, tree);
	int rc;

	if ((count ? cuts[count - 1].end : 0) != tree->body.size)
		return note_malformed(scanner->side, tree, "an entry is malformed", err);
	rc = compare_node_reserve(node, scanner, count, err);
	for (size_t i = 0; !rc && i < count; i++)
		node->pieces[i] = cuts[i].piece;
	return rc;
}

static int keep_text(struct compare_node *node, struct compare_scanner *scanner,
		     const struct walk_object *object, struct vcs_error *err)
{
	const struct compare_text text = { object->body, scanner->side->inventory.hash };
	struct vcs_error cause;
	struct span rest;
	bool plain;
	int rc = compare_text_open(&scanner->links, &rest, &plain, object->type, text, &cause);

	if (rc == VCS_ECORRUPT)
		return note_malformed(scanner->side, object, cause.message, err);
	if (rc)
		return error_set(err, rc, "%s", cause.message);
	if (!plain)
		node->flags |= COMPARE_INTRICATE;
	rc = compare_node_reserve(node, scanner, 1, err);
	return rc ? rc : compare_piece_new(&node->pieces[0], scanner, rest, err);
}

static int on_batch(void *scanners, unsigned worker, struct walk_object *const *objects,
		    size_t count, struct vcs_error *err)
{
	struct compare_scanner *scanner = (struct compare_scanner *)scanners + worker;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		const struct walk_object *object = objects[i];
		struct compare_node *node = &scanner->side->nodes[object->number];

		node->type = (uint8_t)object->type;
		if (object->type == VCS_OBJECT_TREE) {
			rc = keep_tree(node, scanner, object, err);
		} else if (object->type != VCS_OBJECT_BLOB) {
			rc = keep_text(node, scanner, object, err);
		} else if (scanner->twins) {
			node->twin = inventory_find(scanner->twins, &object->other_id);
			node->stored_size = object->stored_size;
		}
		if (!node->damage)
			node->flags |= COMPARE_INTACT;
	}
	return rc;
}

static int on_rebuilt(void *scanners, unsigned worker, struct walk_object *object,
		      struct walk_object *base, struct span delta, struct vcs_error *err)
{
	if (object->type != VCS_OBJECT_TREE)
		return 0;
	return tree_cut_up((struct compare_scanner *)scanners + worker, object, base, delta, err);
}

static int on_damaged(void *scanners, UNUSED unsigned worker, uint32_t number,
		      const struct vcs_error *damage, struct vcs_error *err)
{
	struct compare_node *node = &((struct compare_scanner *)scanners)->side->nodes[number];

	node->damage = strdup(damage->message);
	return node->damage ? 0 : error_no_memory(err);
}

static bool is_wanted(void *scanners, uint32_t number)
{
	return !(((struct compare_scanner *)scanners)->side->nodes[number].flags & COMPARE_INTACT);
}

/* Links lead to an object's first copy, so a sound one goes there. */
static void prefer_sound_copies(struct compare_side *side)
{
	const struct inventory *inventory = &side->inventory;

	for (uint32_t n = 0; n < inventory->count; n++) {
		struct compare_node copy = side->nodes[n], *first;

		if (!(inventory->objects[n].flags & STORED_DUPLICATE) || copy.damage)
			continue;
		first = &side->nodes[inventory_find(inventory, &inventory->ids[n])];
		if (first->damage) {
			side->nodes[n] = *first;
			*first = copy;
		}
	}
}

static int scan_side(struct compare_side sides[2], enum compare_which which,
		     const struct compare_options *options, struct vcs_error *err)
{
	struct compare_side *side = &sides[which];
	const struct inventory *twins = which == OLD ? &sides[NEW].inventory : NULL;
	const unsigned threads = parallel_thread_count(options->threads);
	struct compare_scanner *scanners = parallel_state_new(threads, sizeof(*scanners));
	struct meter meter = { options->progress,
			       .phase = which == OLD ? "Reading OLD" : "Reading NEW" };
	const struct walk walk = {
		.inventory = &side->inventory,
		.threads = threads,
		.meter = &meter,
		.skip_detection = options->skip_detection,
		.other_hash = which == OLD ? twins->hash : NULL,
		.context = scanners,
		.wanted = is_wanted,
		.rebuilt = on_rebuilt,
		.visit = on_batch,
		.damaged = on_damaged,
	};
	int rc;

	if (!scanners)
		return error_no_memory(err);
	for (unsigned i = 0; i < threads; i++)
		scanners[i] = (struct compare_scanner){ side, twins, .digest_hash = hash_sha256() };
	for (uint32_t n = 0; n < side->inventory.count; n++)
		meter.total += is_wanted(scanners, n);
	rc = walk_run(&walk, err);
	for (unsigned i = 0; i < threads; i++) {
		buffer_release(&scanners[i].text);
		free(scanners[i].links.ids);
	}
	free(scanners);
	return rc;
}

/* The first @size bytes of a packed blob's zlib stream, and the size that it claims to have. */
static bool find_stream(struct span *out, uint64_t *inflated, const struct inventory *inventory,
			uint32_t number, uint64_t size)
{
	const struct stored_object *stored = &inventory->objects[number];
	const struct pack *pack;
	struct pack_entry entry;
	struct span in;

	if (stored->flags & STORED_LOOSE || stored->unrooted || stored->type != VCS_OBJECT_BLOB)
		return false;
	pack = inventory->packs[stored->source].pack;
	if (pack_entry_parse(&entry, pack, stored->offset, NULL))
		return false;
	*inflated = entry.size;
	in = pack_bytes_from(pack, entry.data_offset);
	return size && cursor_take(out, &in, size);
}

/* Whether the sound blob @number of OLD and its twin are the same stream on the same base. */
static bool is_stored_alike(const struct compare_side sides[2], uint32_t number)
{
	const struct compare_node *node = &sides[OLD].nodes[number];
	const uint32_t old_base = sides[OLD].inventory.objects[number].base;
	const uint32_t new_base = sides[NEW].inventory.objects[node->twin].base;
	struct span streams[2];
	uint64_t sizes[2];

	if (old_base == NO_OBJECT || new_base == NO_OBJECT) {
		if (old_base != new_base)
			return false;
	} else if (sides[OLD].nodes[old_base].damage ||
		   sides[OLD].nodes[old_base].twin != new_base ||
		   !(sides[NEW].nodes[new_base].flags & COMPARE_INTACT)) {
		return false;
	}
	return find_stream(&streams[OLD], &sizes[OLD], &sides[OLD].inventory, number,
			   node->stored_size) &&
	       find_stream(&streams[NEW], &sizes[NEW], &sides[NEW].inventory, node->twin,
			   node->stored_size) &&
	       sizes[OLD] == sizes[NEW] && span_equal(streams[OLD], streams[NEW]);
}

/*
 * The same stored bytes give the same content, which has just been hashed to NEW's id. That spares
 * inflating most of NEW's blobs. The forest has each base before its deltas.
 */
static void accept_copied_blobs(struct compare_side sides[2])
{
	for (uint32_t i = 0; i < sides[OLD].inventory.count; i++) {
		const uint32_t number = sides[OLD].inventory.forest[i];
		const struct compare_node *node = &sides[OLD].nodes[number];

		if (node->type == VCS_OBJECT_BLOB && node->twin != NO_OBJECT &&
		    is_stored_alike(sides, number))
			sides[NEW].nodes[node->twin] =
				(struct compare_node){ .type = node->type,
						       .flags = COMPARE_INTACT };
	}
}

int compare_scan(struct compare_side sides[2], const struct compare_options *options,
		 struct vcs_error *err)
{
	int rc = scan_side(sides, OLD, options, err);

	if (rc)
		return rc;
	accept_copied_blobs(sides);
	rc = scan_side(sides, NEW, options, err);
	if (!rc) {
		prefer_sound_copies(&sides[OLD]);
		prefer_sound_copies(&sides[NEW]);
	}
	return rc;
}
