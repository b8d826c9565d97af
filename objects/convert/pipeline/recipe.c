#include "objects/convert/pipeline/recipe.h"

#include "objects/format/tree.h"
#include "objects/pack/delta.h"

void draft_clear(struct recipe_draft *draft)
{
	draft->head = (struct recipe){ .base = NO_OBJECT };
	buffer_clear(&draft->links);
	buffer_clear(&draft->target_ids);
	buffer_clear(&draft->types);
	buffer_clear(&draft->pieces);
	buffer_clear(&draft->text);
}

void draft_add_link(struct recipe_draft *draft, const struct vcs_oid *id, uint32_t offset,
		    enum vcs_object_type type, bool weak)
{
	const uint8_t claimed = (uint8_t)type;
	struct link link = { .offset = offset, .weak = weak };

	buffer_append(&draft->links, &link, sizeof(link));
	buffer_append(&draft->target_ids, id, sizeof(*id));
	buffer_append(&draft->types, &claimed, 1);
	draft->head.link_count++;
}

int draft_check(const struct recipe_draft *draft, struct vcs_error *err)
{
	if (draft->links.failed || draft->target_ids.failed || draft->types.failed ||
	    draft->pieces.failed || draft->text.failed)
		return error_no_memory(err);
	return 0;
}

void draft_release(struct recipe_draft *draft)
{
	buffer_release(&draft->links);
	buffer_release(&draft->target_ids);
	buffer_release(&draft->types);
	buffer_release(&draft->pieces);
	buffer_release(&draft->text);
}

/* Where each entry of a well-formed tree starts, and where the last one ends. */
struct boundaries {
	const uint32_t *at;
	uint32_t count;
};

struct drafter {
	struct recipe_draft *draft;
	const struct vcs_hash *from;
	size_t new_id_size;
	struct span tree;
	uint32_t done; /* bytes of the old tree */
	struct buffer *own_boundaries;
	struct piece last_piece;

	uint32_t base_number;
	struct boundaries base;
	struct span ops;
	struct delta_op op; /* the one that produced the byte at @done */
	uint32_t op_end;
};

static void add_boundary(struct buffer *boundaries, size_t offset)
{
	uint32_t word = (uint32_t)offset;

	buffer_append(boundaries, &word, sizeof(word));
}

/* Parses a base that this thread rebuilt but did not draft. A malformed one has none. */
static struct boundaries boundaries_of(struct walk_object *tree, size_t id_size)
{
	struct buffer *notes = &tree->notes;
	struct span rest = tree->body;
	struct tree_entry entry;

	if (!notes->size) {
		do
			add_boundary(notes, tree->body.size - rest.size);
		while (cursor_take_tree_entry(&entry, &rest, id_size));
		if (rest.size)
			notes->size = 0;
	}
	return (struct boundaries){ (const uint32_t *)notes->data,
				    (uint32_t)(notes->size / sizeof(uint32_t)) };
}

/* The last boundary at or before @offset. */
static uint32_t boundary_before(const struct boundaries *boundaries, uint32_t low, uint32_t offset)
{
	for (uint32_t span = boundaries->count - low; span > 1; span -= span / 2)
		low += boundaries->at[low + span / 2] <= offset ? span / 2 : 0;
	return low;
}

/* Where the base's entry number @entry starts once it is translated. */
static uint32_t translated_start(const struct drafter *drafter, uint32_t entry)
{
	return (uint32_t)(drafter->base.at[entry] + entry * drafter->new_id_size -
			  entry * drafter->from->digest_size);
}

static void add_piece(struct drafter *drafter, bool copied, size_t source, size_t size)
{
	struct recipe *head = &drafter->draft->head;
	struct piece *last = &drafter->last_piece;

	if (!head->piece_count || last->copied != copied ||
	    last->source + (head->size - last->start) != source) {
		*last = (struct piece){ head->size, (uint32_t)source, copied };
		buffer_append(&drafter->draft->pieces, last, sizeof(*last));
		head->piece_count++;
	}
	if (copied)
		head->base = drafter->base_number;
	head->size += (uint32_t)size;
}

static void add_text(struct drafter *drafter, const uint8_t *text, size_t size)
{
	add_piece(drafter, false, drafter->draft->text.size, size);
	buffer_append(&drafter->draft->text, text, size);
}

static void copy_entries(struct drafter *drafter, uint32_t first, uint32_t end)
{
	const uint32_t *at = drafter->base.at;
	uint32_t shift = drafter->done - at[first], source = translated_start(drafter, first);
	size_t count = end - first;
	uint32_t *own = (uint32_t *)buffer_extend(drafter->own_boundaries, count * sizeof(*own));

	add_piece(drafter, true, source, translated_start(drafter, end) - source);
	drafter->done = at[end] + shift;
	if (!own)
		return;
	/* Four at a time, as the optimiser would not do at -O2 for a count that it cannot see. */
	for (at += first; count >= 4; count -= 4, at += 4, own += 4) {
		uint32_t words __attribute__((vector_size(16)));

		memcpy(&words, at, sizeof(words));
		words += shift;
		memcpy(own, &words, sizeof(words));
	}
	while (count--)
		*own++ = *at++ + shift;
}

/* The base's entry @twin has the same first @twin_size bytes. */
static bool parse_entry(struct drafter *drafter, uint32_t twin, uint32_t twin_size)
{
	static const uint8_t hole[VCS_OID_MAX_SIZE];
	const uint8_t *start = drafter->tree.data + drafter->done;
	struct span rest = span_of(start, drafter->tree.size - drafter->done);
	struct tree_entry entry;
	struct vcs_oid id;
	size_t label_size;

	if (!cursor_take_tree_entry(&entry, &rest, drafter->from->digest_size))
		return false;
	add_boundary(drafter->own_boundaries, drafter->done);
	drafter->done = (uint32_t)(drafter->tree.size - rest.size);
	label_size = (size_t)(entry.id - start);
	if (label_size <= twin_size)
		add_piece(drafter, true, translated_start(drafter, twin), label_size);
	else
		add_text(drafter, start, label_size);
	id = oid_from_raw(entry.id, drafter->from);
	if (!oid_is_zero(&id))
		draft_add_link(drafter->draft, &id, drafter->draft->head.size,
			       tree_mode_type(entry.mode),
			       tree_mode_type(entry.mode) == VCS_OBJECT_COMMIT);
	add_text(drafter, hole, drafter->new_id_size);
	return true;
}

/* Takes the longest run of whole entries that the delta copied here, or else parses one entry. */
static bool draft_next(struct drafter *drafter)
{
	uint32_t left, source, first, end;

	while (drafter->op_end <= drafter->done &&
	       cursor_take_delta_op(&drafter->op, &drafter->ops))
		drafter->op_end += drafter->op.size;
	if (drafter->op_end <= drafter->done || drafter->op.literal)
		return parse_entry(drafter, 0, 0);
	left = drafter->op_end - drafter->done;
	source = drafter->op.offset + drafter->op.size - left;
	first = boundary_before(&drafter->base, 0, source);
	if (drafter->base.at[first] != source)
		return parse_entry(drafter, 0, 0);
	end = boundary_before(&drafter->base, first, source + left);
	if (end == first)
		return parse_entry(drafter, first, left);
	copy_entries(drafter, first, end);
	return true;
}

int draft_tree(struct recipe_draft *draft, struct walk_object *tree, struct walk_object *base,
	       struct span delta, const struct vcs_hash *from, const struct vcs_hash *to,
	       struct vcs_error *err)
{
	struct drafter drafter = {
		.draft = draft,
		.from = from,
		.new_id_size = to->digest_size,
		.tree = tree->body,
		.own_boundaries = &tree->notes,
	};
	uint64_t base_size, size;

	draft_clear(draft);
	if (base) {
		drafter.base_number = base->number;
		drafter.base = boundaries_of(base, from->digest_size);
		if (base->notes.failed)
			return error_no_memory(err);
		if (drafter.base.count && cursor_take_delta_header(&base_size, &size, &delta))
			drafter.ops = delta;
	}
	while (drafter.done < tree->body.size) {
		if (draft_next(&drafter))
			continue;
		buffer_clear(&tree->notes);
		return error_set(err, VCS_ECORRUPT, "malformed tree entry at byte %u",
				 drafter.done);
	}
	add_boundary(&tree->notes, drafter.done);
	if (draft->head.size > OBJECT_MAX_HELD_SIZE)
		return error_set(err, VCS_ELIMIT, "the translated tree would be 2 GiB or more");
	return tree->notes.failed ? error_no_memory(err) : draft_check(draft, err);
}
