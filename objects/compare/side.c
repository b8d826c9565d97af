#include "objects/compare/side.h"

#include <stdlib.h>

#include "objects/repo/shallow.h"

#define HEAP_BUDGET (256 * MIB)

int compare_side_open(struct compare_side *side, struct vcs_repo *repo, unsigned threads,
		      struct vcs_error *err)
{
	const struct inventory_options options = { .threads = threads, .with_empty_tree = true };
	int rc;

	side->repo = repo;
	side->reader.odb = repo->odb;
	pthread_mutex_init(&side->lock, NULL);
	arena_init(&side->arena, HEAP_BUDGET, temporary_dir());
	rc = shallow_read(&side->shallow, repo, err);
	if (!rc)
		rc = inventory_build(&side->inventory, repo->odb, &options, err);
	if (rc)
		return rc;
	side->nodes = array_new(side->inventory.count, sizeof(*side->nodes));
	if (!side->nodes)
		return error_no_memory(err);
	for (uint32_t n = 0; !rc && n < side->inventory.count; n++)
		rc = numbers_add(&side->partners, NO_OBJECT, err);
	return rc;
}

void compare_side_release(struct compare_side *side)
{
	if (!side->repo)
		return;
	for (uint32_t n = 0; side->nodes && n < side->inventory.count; n++)
		free(side->nodes[n].damage);
	free(side->nodes);
	free(side->partners.items);
	inventory_release(&side->inventory);
	oid_set_release(&side->absent);
	oid_set_release(&side->shallow);
	arena_release(&side->arena);
	odb_reader_release(&side->reader);
	pthread_mutex_destroy(&side->lock);
}

uint32_t compare_side_find(const struct compare_side *side, const struct vcs_oid *id)
{
	uint32_t number = inventory_find(&side->inventory, id);

	if (number != NO_OBJECT)
		return number;
	number = oid_set_find(&side->absent, id);
	return number == OID_SET_ABSENT ? NO_OBJECT : side->inventory.count + number;
}

int compare_side_number(uint32_t *out, struct compare_side *side, const struct vcs_oid *id,
			struct vcs_error *err)
{
	bool added = false;
	int rc;

	*out = oid_is_zero(id) ? NULL_LINK : inventory_find(&side->inventory, id);
	if (*out != NO_OBJECT)
		return 0;
	pthread_mutex_lock(&side->lock);
	rc = oid_set_add(out, &added, &side->absent, id, err);
	if (!rc && added)
		rc = numbers_add(&side->partners, NO_OBJECT, err);
	pthread_mutex_unlock(&side->lock);
	*out += side->inventory.count;
	return rc;
}

struct vcs_oid compare_side_id(const struct compare_side *side, uint32_t number)
{
	if (number >= NULL_LINK)
		return (struct vcs_oid){ { 0 } };
	if (number < side->inventory.count)
		return side->inventory.ids[number];
	return side->absent.list.ids[number - side->inventory.count];
}

/* The arena aligns for pointers as long as every size does. */
static int take(void **out, struct compare_scanner *scanner, size_t size, struct vcs_error *err)
{
	size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
	return arena_take(out, &scanner->side->arena, &scanner->cursor, size, err);
}

int compare_piece_new(struct compare_piece **out, struct compare_scanner *scanner, struct span text,
		      struct vcs_error *err)
{
	const struct oid_list *links = &scanner->links;
	struct compare_piece *piece;
	void *room;
	int rc = take(&room, scanner, sizeof(*piece) + links->count * sizeof(uint32_t), err);

	if (rc)
		return rc;
	inventory_prefetch(&scanner->side->inventory, links->ids, links->count);
	*out = piece = room;
	*piece = (struct compare_piece){
		.digest = object_id(scanner->digest_hash, VCS_OBJECT_BLOB, text),
		.count = (uint32_t)links->count,
	};
	for (size_t i = 0; !rc && i < links->count; i++)
		rc = compare_side_number(&piece->links[i], scanner->side, &links->ids[i], err);
	return rc;
}

int compare_node_reserve(struct compare_node *node, struct compare_scanner *scanner, size_t count,
			 struct vcs_error *err)
{
	void *room = NULL;
	int rc = count ? take(&room, scanner, count * sizeof(struct compare_piece *), err) : 0;

	node->pieces = room;
	node->piece_count = rc ? 0 : (uint32_t)count;
	return rc;
}
