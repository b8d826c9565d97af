/* The order of the new pack: what is read together lies together, and recent history first. */

#include <stdlib.h>

#include "lib/sort.h"
#include "objects/format/tree.h"
#include "objects/gc/repack.h"
#include "objects/store/bulk/delta_search.h"

struct ranking {
	struct repack *repack;
	uint32_t ranked; /* how much of the order is filled in */
	uint32_t listed; /* of that, how much has had its entries ranked */
	struct meter meter;
};

/* False if it is not to be packed, or has its place already. */
static bool rank(struct ranking *ranking, uint32_t number)
{
	struct repack *repack = ranking->repack;

	if (number == NO_OBJECT ||
	    (repack->items[number].flags & (ITEM_PACKED | ITEM_RANKED)) != ITEM_PACKED)
		return false;
	repack->items[number].flags |= ITEM_RANKED;
	repack->order[ranking->ranked++] = number;
	return true;
}

static int rank_entries(struct ranking *ranking, uint32_t tree, struct vcs_error *err)
{
	struct repack *repack = ranking->repack;
	const struct inventory *inventory = &repack->inventory;
	struct repack_worker *worker = repack->workers;
	enum vcs_object_type type;
	struct tree_entry entry;
	int rc = odb_read(&worker->body, &type, &worker->reader, &inventory->ids[tree], err);
	struct span rest = buffer_span(&worker->body);

	while (!rc && cursor_take_tree_entry(&entry, &rest, inventory->hash->digest_size)) {
		struct vcs_oid id = oid_from_raw(entry.id, inventory->hash);
		uint32_t number = inventory_find(inventory, &id);

		if (rank(ranking, number))
			repack->items[number].name_hash =
				name_hash_of_entry(repack->items[tree].name_hash, entry.name);
	}
	return rc;
}

/* Breadth first, with the order itself as the queue. */
static int rank_with_contents(struct ranking *ranking, uint32_t number, struct vcs_error *err)
{
	const struct repack *repack = ranking->repack;
	uint32_t start = ranking->listed;
	int rc = 0;

	if (!rank(ranking, number))
		return 0;
	while (!rc && ranking->listed < ranking->ranked) {
		number = repack->order[ranking->listed++];
		if (repack->items[number].type == VCS_OBJECT_TREE)
			rc = rank_entries(ranking, number, err);
	}
	return rc ? rc : meter_advance(&ranking->meter, 0, ranking->listed - start, err);
}

static uint64_t type_key(const struct item *item)
{
	static const uint8_t places[] = { [VCS_OBJECT_COMMIT] = 0,
					  [VCS_OBJECT_TAG] = 1,
					  [VCS_OBJECT_TREE] = 2,
					  [VCS_OBJECT_BLOB] = 3 };

	return (uint64_t)places[item->type] << 32;
}

/* By type, then age, then id, so that how the objects were stored makes no difference. */
static int list_starts(struct sort_item *starts, const struct repack *repack, struct vcs_error *err)
{
	const struct oid_view all = { repack->inventory.ids, NULL, repack->inventory.count };
	uint32_t *by_id = NULL, count = 0;
	int rc = oid_sort(&by_id, &all, repack->threads, err);

	for (size_t i = 0; !rc && i < all.count; i++) {
		const struct item *item = &repack->items[by_id[i]];

		if (item->flags & ITEM_PACKED)
			starts[count++] =
				(struct sort_item){ type_key(item) | (UINT32_MAX - item->time),
						    by_id[i] };
	}
	free(by_id);
	return rc ? rc : sort_by_key(starts, count, repack->threads, err);
}

static int group_by_type(struct repack *repack, struct sort_item *room, struct vcs_error *err)
{
	int rc;

	for (uint32_t i = 0; i < repack->count; i++)
		room[i] = (struct sort_item){ type_key(&repack->items[repack->order[i]]),
					      repack->order[i] };
	rc = sort_by_key(room, repack->count, repack->threads, err);
	for (uint32_t i = 0; !rc && i < repack->count; i++)
		repack->order[i] = room[i].value;
	return rc;
}

int repack_order_by_recency(struct repack *repack, struct vcs_error *err)
{
	struct ranking ranking = {
		.repack = repack,
		.meter = { .progress = repack->options->progress,
			   .phase = "Ordering objects",
			   .total = repack->count },
	};
	struct sort_item *starts = array_new(repack->count, sizeof(*starts));
	int rc;

	repack->order = array_new(repack->count, sizeof(*repack->order));
	rc = starts && repack->order ? list_starts(starts, repack, err) : error_no_memory(err);
	for (uint32_t i = 0; !rc && i < repack->count; i++) {
		rc = rank_with_contents(&ranking, starts[i].value, err);
		if (!rc)
			rc = rank_with_contents(&ranking, repack->items[starts[i].value].tree, err);
	}
	if (!rc)
		rc = group_by_type(repack, starts, err);
	free(starts);
	return rc;
}

struct relatives {
	uint32_t first_delta;
	uint32_t next_sibling;
	bool placed;
};

struct placing {
	const struct item *items;
	struct relatives *relatives;
	uint32_t *order;
	uint32_t count;
};

static void place(struct placing *placing, uint32_t number)
{
	placing->relatives[number].placed = true;
	placing->order[placing->count++] = number;
}

/* Only the bases that it needs go before it, which keeps commits close to the order of a log. */
static void place_chain(struct placing *placing, uint32_t number)
{
	uint32_t low = placing->count;

	for (; number != NO_OBJECT && !placing->relatives[number].placed;
	     number = placing->items[number].base)
		place(placing, number);
	for (uint32_t high = placing->count - 1; low < high; low++, high--) {
		number = placing->order[low];
		placing->order[low] = placing->order[high];
		placing->order[high] = number;
	}
}

/* Everything that rests on the same whole object, depth first. */
static void place_family(struct placing *placing, uint32_t number)
{
	const struct relatives *relatives = placing->relatives;

	while (placing->items[number].base != NO_OBJECT)
		number = placing->items[number].base;
	while (number != NO_OBJECT) {
		uint32_t next = relatives[number].first_delta;

		place(placing, number);
		for (; next == NO_OBJECT && number != NO_OBJECT;
		     number = placing->items[number].base)
			next = relatives[number].next_sibling;
		number = next;
	}
}

static void link_relatives(struct relatives *relatives, const struct repack *repack)
{
	for (uint32_t i = 0; i < repack->count; i++)
		relatives[repack->order[i]] = (struct relatives){ NO_OBJECT, NO_OBJECT, false };
	for (uint32_t i = repack->count; i--;) {
		uint32_t number = repack->order[i], base = repack->items[number].base;

		if (base != NO_OBJECT) {
			relatives[number].next_sibling = relatives[base].first_delta;
			relatives[base].first_delta = number;
		}
	}
}

int repack_order_by_family(struct repack *repack, struct vcs_error *err)
{
	struct placing placing = {
		.items = repack->items,
		.relatives = array_new(repack->inventory.count, sizeof(*placing.relatives)),
		.order = array_new(repack->count, sizeof(*placing.order)),
	};
	int rc = placing.relatives && placing.order ? 0 : error_no_memory(err);

	if (!rc)
		link_relatives(placing.relatives, repack);
	for (uint32_t i = 0; !rc && i < repack->count; i++) {
		uint32_t number = repack->order[i];

		if (placing.relatives[number].placed)
			continue;
		if (repack->items[number].type == VCS_OBJECT_COMMIT)
			place_chain(&placing, number);
		else
			place_family(&placing, number);
	}
	free(placing.relatives);
	free(repack->order);
	repack->order = placing.order;
	return rc;
}
