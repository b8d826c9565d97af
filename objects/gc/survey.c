/* Decides what goes into the new pack, and reads all of that once. */

#include "objects/format/fields.h"
#include "objects/gc/repack.h"

/* NULL for a loose object. */
static const struct old_pack *pack_of(const struct repack *repack, uint32_t number)
{
	const struct stored_object *stored = &repack->inventory.objects[number];

	return stored->flags & STORED_LOOSE ? NULL : &repack->packs[stored->source];
}

static struct item *first_copy(const struct repack *repack, uint32_t number)
{
	const struct inventory *inventory = &repack->inventory;

	if (inventory->objects[number].flags & STORED_DUPLICATE)
		number = inventory_find(inventory, &inventory->ids[number]);
	return &repack->items[number];
}

static void choose_objects(struct repack *repack)
{
	const struct inventory *inventory = &repack->inventory;

	for (size_t i = 0; i < inventory->pack_count; i++) {
		bool own = !inventory->packs[i].store;

		repack->packs[i].kept = !own || pack_is_kept(inventory->packs[i].pack);
		repack->packs[i].settled = repack->packs[i].kept &&
					   (!own || pack_is_settled(inventory->packs[i].pack));
		repack->report->kept_packs += own && repack->packs[i].kept;
	}
	for (uint32_t number = 0; number < inventory->count; number++) {
		const struct old_pack *pack = pack_of(repack, number);

		if (!pack || !pack->kept)
			first_copy(repack, number)->flags |= ITEM_DISPOSABLE;
		else if (pack->settled)
			first_copy(repack, number)->flags |= ITEM_IN_SETTLED_PACK;
	}
	for (uint32_t number = 0; number < inventory->count; number++) {
		struct item *item = &repack->items[number];

		item->base = item->tree = NO_OBJECT;
		if (item->flags == ITEM_DISPOSABLE) {
			item->flags |= ITEM_PACKED;
			repack->count++;
		}
	}
}

/* A copy in a settled pack has to be sound only if another is deleted in its favour. */
static bool must_be_sound(void *context, uint32_t number)
{
	const struct repack *repack = context;
	const struct old_pack *pack = pack_of(repack, number);

	if (pack && pack->settled)
		return first_copy(repack, number)->flags & ITEM_DISPOSABLE;
	return repack->items[number].flags & ITEM_PACKED;
}

/* A malformed commit is packed like any other; it only gives no hints. */
static void note_commit(struct item *item, const struct inventory *inventory, struct span body)
{
	struct commit_fields commit;
	struct identity committer;

	if (commit_parse(&commit, body, inventory->hash, NULL))
		return;
	item->tree = inventory_find(inventory, &commit.tree);
	if (identity_parse(&committer, commit.committer))
		item->time = (uint32_t)MIN_OF(committer.time, UINT32_MAX);
}

static int note_objects(void *context, UNUSED unsigned worker, struct walk_object *const *objects,
			size_t count, UNUSED struct vcs_error *err)
{
	struct repack *repack = context;

	for (size_t i = 0; i < count; i++) {
		struct item *item = &repack->items[objects[i]->number];

		item->type = (uint8_t)objects[i]->type;
		item->size = objects[i]->size;
		item->stored_size = objects[i]->stored_size;
		if (item->type == VCS_OBJECT_COMMIT)
			note_commit(item, &repack->inventory, objects[i]->body);
	}
	return 0;
}

int repack_survey(struct repack *repack, struct vcs_error *err)
{
	const struct inventory_options options = { .threads = repack->threads,
						   .own_store_only = true };
	struct meter meter = { .progress = repack->options->progress, .phase = "Checking objects" };
	const struct walk walk = {
		.inventory = &repack->inventory,
		.threads = repack->threads,
		.meter = &meter,
		.context = repack,
		.wanted = must_be_sound,
		.visit = note_objects,
	};
	int rc = inventory_build(&repack->inventory, repack->repo->odb, &options, err);

	if (rc)
		return rc;
	repack->packs = array_new(repack->inventory.pack_count, sizeof(*repack->packs));
	repack->items = array_new(repack->inventory.count, sizeof(*repack->items));
	if (!repack->packs || !repack->items)
		return error_no_memory(err);
	choose_objects(repack);
	return walk_run(&walk, err);
}
