/* Reads every stored copy of every object, checks it, and enters its links in the graph. */

#include <inttypes.h>
#include <stdlib.h>

#include "objects/format/links.h"
#include "objects/fsck/tree_runs.h"

struct fsck_worker {
	_Alignas(CACHE_LINE) struct checker *checker;
	struct graph_writer writer;
	struct fsck_object object; /* being checked */
	uint32_t *items;	   /* of its list of links */
	size_t item_count;
	size_t item_capacity;
};

static int add_item(struct fsck_worker *worker, uint32_t item, struct vcs_error *err)
{
	int rc = 0;

	if (worker->item_count == worker->item_capacity)
		rc = ARRAY_RESERVE(worker->items, worker->item_capacity, worker->item_count + 1,
				   err);
	if (!rc)
		worker->items[worker->item_count++] = item;
	return rc;
}

static struct fsck_finding bad_link(const struct fsck_worker *worker)
{
	return (struct fsck_finding){ .kind = FSCK_BAD_LINK,
				      .severity = SEVERITY_ERROR,
				      .object = worker->object };
}

static int add_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct fsck_worker *worker = context;
	struct checker *checker = worker->checker;
	const struct inventory *inventory = &checker->inventory;
	bool wrong_type;
	uint32_t number;
	int rc;

	if (!link_is_followed(link->kind) ||
	    (link->kind == LINK_PARENT && oid_set_contains(&checker->shallow, &worker->object.id)))
		return 0;
	rc = target_of_link(&number, &wrong_type, checker, &link->id, link->type, err);
	if (!rc && wrong_type)
		rc = fsck_add_message(checker, bad_link(worker), err,
				      "wrong object type in link: %s is a %s, not a %s",
				      oid_hex(&link->id, inventory->hash).text,
				      object_type_name(inventory->objects[number].type),
				      object_type_name(link->type));
	return rc ? rc : add_item(worker, number, err);
}

/* The plain way, link by link. As for git, an all-zero id is a link to something missing. */
static int list_targets(struct fsck_worker *worker, struct span body, struct vcs_error *err)
{
	struct checker *checker = worker->checker;
	struct vcs_error failure;
	int rc;

	worker->item_count = 0;
	rc = object_each_id(worker->object.type, body, checker->inventory.hash, add_link, worker,
			    &failure);
	if (rc == VCS_ECORRUPT)
		return fsck_add_message(checker, bad_link(worker), err, "broken links: %s",
					failure.message);
	return rc ? error_set(err, rc, "%s", failure.message) : 0;
}

static int list_runs(unsigned *doubts, struct fsck_worker *worker, const struct walk_object *tree,
		     struct vcs_error *err)
{
	size_t count;
	const struct tree_run *runs = tree_runs_of(&count, tree);
	bool malformed = (count ? runs[count - 1].end : 0) != tree->body.size;
	int rc = 0;

	*doubts = malformed ? DOUBT_SYNTAX | DOUBT_LINKS : 0;
	worker->item_count = 0;
	for (size_t i = 0; !rc && i < count; i++) {
		*doubts |= runs[i].doubts;
		rc = add_item(worker, runs[i].links, err);
	}
	return rc;
}

static int check_syntax(struct fsck_worker *worker, struct span body, struct vcs_error *err)
{
	struct checker *checker = worker->checker;
	enum syntax_problem problem;
	uint64_t problems;
	int rc = syntax_check(&problems, worker->object.type, body, checker->inventory.hash,
			      checker->options->strict, err);

	while (!rc && syntax_take_problem(&problem, &problems))
		rc = fsck_add_problem(checker, &worker->object, problem, NULL, err);
	return rc;
}

static int check_contents(struct fsck_worker *worker, const struct walk_object *object,
			  struct vcs_error *err)
{
	struct checker *checker = worker->checker;
	unsigned doubts = DOUBT_SYNTAX | DOUBT_LINKS;
	int rc = 0;

	worker->object =
		(struct fsck_object){ checker->inventory.ids[object->number], object->type };
	if (object->type == VCS_OBJECT_TREE)
		rc = list_runs(&doubts, worker, object, err);
	if (!rc && doubts & DOUBT_LINKS)
		rc = list_targets(worker, object->body, err);
	if (!rc)
		rc = graph_add(&checker->stored[object->number].links, &checker->graph,
			       &worker->writer,
			       doubts & DOUBT_LINKS ? NODE_OF_TARGETS : NODE_OF_NODES,
			       worker->items, worker->item_count, err);
	if (!rc && doubts & (DOUBT_SYNTAX | DOUBT_SEAM) && !checker->options->connectivity_only)
		rc = check_syntax(worker, object->body, err);
	return rc;
}

/* False if the index has no CRCs, or is too damaged to search, which its own check reports. */
static bool find_crc(uint32_t *crc, const struct pack *pack, const struct vcs_oid *id,
		     uint64_t offset)
{
	uint32_t position;
	uint64_t listed;

	return pack_find(&position, pack, id) && !pack_offset_at(&listed, pack, position, NULL) &&
	       listed == offset && pack_crc_at(crc, pack, position);
}

static int check_crc(struct checker *checker, const struct walk_object *object,
		     struct vcs_error *err)
{
	const struct inventory *inventory = &checker->inventory;
	const struct stored_object *stored = &inventory->objects[object->number];
	const struct vcs_oid *id = &inventory->ids[object->number];
	const struct pack *pack = inventory->packs[stored->source].pack;
	struct span in = pack_bytes_from(pack, stored->offset), bytes;
	struct pack_entry entry;
	struct vcs_error damage;
	uint32_t crc;
	int rc = pack_entry_parse(&entry, pack, stored->offset, err);

	if (rc || !find_crc(&crc, pack, id, stored->offset))
		return rc;
	if (cursor_take(&bytes, &in, entry.data_offset - stored->offset + object->stored_size) &&
	    crc32_update(0, bytes) == crc)
		return 0;
	error_write(&damage, VCS_ECORRUPT,
		    "object %s: %s has the wrong CRC for the entry at offset %" PRIu64,
		    oid_hex(id, inventory->hash).text, pack->index_path, stored->offset);
	return fsck_add_damage(checker, &damage, err);
}

static void mark_intact(struct checker *checker, uint32_t number, enum vcs_object_type type)
{
	checker->stored[number].flags |= TARGET_INTACT;
	checker->stored[number].type = (uint8_t)type;
}

static bool is_wanted(void *context, uint32_t number)
{
	const struct checker *checker = ((struct fsck_worker *)context)->checker;

	return !(checker->stored[number].flags & TARGET_INTACT);
}

static int on_rebuilt(void *context, unsigned worker_number, struct walk_object *object,
		      struct walk_object *base, struct span delta, struct vcs_error *err)
{
	struct fsck_worker *worker = (struct fsck_worker *)context + worker_number;

	if (object->type != VCS_OBJECT_TREE)
		return 0;
	return tree_runs_build(worker->checker, &worker->writer, object, base, delta, err);
}

static int on_batch(void *context, unsigned worker_number, struct walk_object *const *objects,
		    size_t count, struct vcs_error *err)
{
	struct fsck_worker *worker = (struct fsck_worker *)context + worker_number;
	struct checker *checker = worker->checker;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		mark_intact(checker, objects[i]->number, objects[i]->type);
		if (objects[i]->stored_size && !checker->options->connectivity_only)
			rc = check_crc(checker, objects[i], err);
		if (!rc && objects[i]->type != VCS_OBJECT_BLOB)
			rc = check_contents(worker, objects[i], err);
		else if (!rc)
			rc = fsck_check_other_ids(checker, objects[i], err);
	}
	return rc;
}

static int on_damaged(void *context, UNUSED unsigned worker_number, UNUSED uint32_t number,
		      const struct vcs_error *damage, struct vcs_error *err)
{
	return fsck_add_damage(((struct fsck_worker *)context)->checker, damage, err);
}

/* Returns how many there are. */
static uint32_t trust_blobs(struct checker *checker)
{
	uint32_t count = 0;

	for (uint32_t number = 0; number < checker->inventory.count; number++) {
		if (checker->inventory.objects[number].type == VCS_OBJECT_BLOB) {
			mark_intact(checker, number, VCS_OBJECT_BLOB);
			count++;
		}
	}
	return count;
}

/* Links lead to an object's first copy, so a later one stands in if that is damaged. */
static void merge_duplicates(struct checker *checker)
{
	const struct inventory *inventory = &checker->inventory;

	for (uint32_t number = 0; number < inventory->count; number++) {
		struct target *copy = &checker->stored[number], *first;

		if (!(inventory->objects[number].flags & STORED_DUPLICATE) ||
		    !(copy->flags & TARGET_INTACT))
			continue;
		first = &checker->stored[inventory_find(inventory, &inventory->ids[number])];
		if (!(first->flags & TARGET_INTACT))
			*first = *copy;
	}
}

int fsck_check_objects(struct checker *checker, struct vcs_error *err)
{
	const struct fsck_options *options = checker->options;
	struct fsck_worker *workers = parallel_state_new(checker->threads, sizeof(*workers));
	struct meter meter = {
		.progress = options->progress,
		.phase = "Checking objects",
		.total = checker->inventory.count,
	};
	const struct walk walk = {
		.inventory = &checker->inventory,
		.threads = checker->threads,
		.meter = &meter,
		.skip_check = options->connectivity_only,
		.skip_detection = options->skip_detection,
		.context = workers,
		.wanted = is_wanted,
		.rebuilt = on_rebuilt,
		.visit = on_batch,
		.damaged = on_damaged,
	};
	int rc;

	if (!workers)
		return error_no_memory(err);
	for (unsigned i = 0; i < checker->threads; i++)
		workers[i].checker = checker;
	if (options->connectivity_only)
		meter.total -= trust_blobs(checker);
	rc = walk_run(&walk, err);
	if (!rc)
		merge_duplicates(checker);
	for (unsigned i = 0; i < checker->threads; i++)
		free(workers[i].items);
	free(workers);
	return rc;
}
