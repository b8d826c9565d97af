#include "objects/compare/tree_pieces.h"

#include "objects/format/tree.h"
#include "objects/pack/delta.h"

/* A change costs a piece's worth of lookups, and each piece a pointer per tree. */
#define PIECE_MIN_ENTRIES 6
#define CUT_BITS 3

struct tree_cutter {
	struct compare_scanner *scanner;
	struct walk_object *tree;
	uint32_t position; /* always where a piece starts */
	bool malformed;
};

/* True for one name in 2^CUT_BITS, by the top of its FNV-1a hash. */
static bool name_ends_piece(struct span name)
{
	uint32_t sum = 0x811c9dc5;

	for (size_t i = 0; i < name.size; i++)
		sum = (sum ^ name.data[i]) * 0x01000193;
	return !((sum * 0x9e3779b1) >> (32 - CUT_BITS));
}

static int read_piece(struct tree_cutter *cutter, struct vcs_error *err)
{
	struct compare_scanner *scanner = cutter->scanner;
	const struct vcs_hash *hash = scanner->side->inventory.hash;
	struct tree_cut cut = { .start = cutter->position };
	struct oid_list *links = &scanner->links;
	struct span in = cutter->tree->body;
	struct tree_entry entry;
	uint64_t gitlinks = 0;
	int rc = ARRAY_RESERVE(links->ids, links->capacity, PIECE_MAX_ENTRIES, err);

	if (rc)
		return rc;
	cursor_skip(&in, cut.start);
	buffer_clear(&scanner->text);
	links->count = 0;
	while (!cut.by_rule && cursor_take_tree_entry(&entry, &in, hash->digest_size)) {
		buffer_append(&scanner->text, entry.mode_text.data,
			      (size_t)(entry.id - entry.mode_text.data));
		if (tree_mode_type(entry.mode) == VCS_OBJECT_COMMIT)
			gitlinks |= (uint64_t)1 << links->count;
		links->ids[links->count++] = oid_from_raw(entry.id, hash);
		cut.by_rule = links->count == PIECE_MAX_ENTRIES ||
			      (links->count >= PIECE_MIN_ENTRIES && name_ends_piece(entry.name));
	}
	cutter->malformed = !cut.by_rule && in.size;
	rc = buffer_check(&scanner->text, err);
	if (!rc)
		rc = compare_piece_new(&cut.piece, scanner, buffer_span(&scanner->text), err);
	if (rc)
		return rc;
	cut.piece->gitlinks = gitlinks;
	cutter->position = cut.end = (uint32_t)(cutter->tree->body.size - in.size);
	buffer_append(&cutter->tree->notes, &cut, sizeof(cut));
	return 0;
}

/* Reads every piece that starts before @offset. */
static int read_up_to(struct tree_cutter *cutter, size_t offset, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && !cutter->malformed && cutter->position < offset)
		rc = read_piece(cutter, err);
	return rc;
}

static size_t first_cut_from(const struct tree_cut *cuts, size_t count, uint32_t offset)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (cuts[middle].start < offset)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* @copy puts its bytes at the offset @to. */
static int take_over(struct tree_cutter *cutter, const struct walk_object *base,
		     const struct delta_op *copy, size_t to, struct vcs_error *err)
{
	size_t count, copy_end = (size_t)copy->offset + copy->size;
	const struct tree_cut *cuts = tree_cuts_of(&count, base);
	int rc = 0;

	for (size_t i = first_cut_from(cuts, count, copy->offset);
	     !rc && i < count && cuts[i].end <= copy_end; i++) {
		struct tree_cut cut = cuts[i];

		cut.start = (uint32_t)(to + (cuts[i].start - copy->offset));
		cut.end = cut.start + (cuts[i].end - cuts[i].start);
		if (!cut.by_rule && cut.end != cutter->tree->body.size)
			continue;
		rc = read_up_to(cutter, cut.start, err);
		if (rc || cutter->malformed || cutter->position != cut.start || !cut.piece->count)
			continue;
		buffer_append(&cutter->tree->notes, &cut, sizeof(cut));
		cutter->position = cut.end;
	}
	return rc;
}

int tree_cut_up(struct compare_scanner *scanner, struct walk_object *tree,
		const struct walk_object *base, struct span delta, struct vcs_error *err)
{
	struct tree_cutter cutter = { .scanner = scanner, .tree = tree };
	uint64_t base_size, size;
	struct delta_op op;
	int rc = 0;

	if (base && cursor_take_delta_header(&base_size, &size, &delta))
		for (size_t to = 0; !rc && cursor_take_delta_op(&op, &delta); to += op.size)
			if (!op.literal)
				rc = take_over(&cutter, base, &op, to, err);
	if (!rc)
		rc = read_up_to(&cutter, tree->body.size, err);
	return rc ? rc : buffer_check(&tree->notes, err);
}
