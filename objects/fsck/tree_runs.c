#include "objects/fsck/tree_runs.h"

#include "objects/format/syntax/reserved.h"
#include "objects/pack/delta.h"

/* A change costs a run's worth of lookups, and each run a word per tree; this balances them. */
#define RUN_MAX_ENTRIES 16
/* Shorter runs are read again and merged, or a long delta chain would leave only tiny ones. */
#define RUN_MIN_ENTRIES 4

struct run_builder {
	struct checker *checker;
	struct graph_writer *writer;
	struct walk_object *tree;
	uint32_t position;	    /* always at the start of an entry */
	bool malformed;		    /* at the position */
	struct tree_entry previous; /* the entry before it; without an id at the start */
	struct tree_run open;
	uint32_t targets[RUN_MAX_ENTRIES];
	size_t target_count;
};

/* Returns the offset of the next entry, or 0 if this one is malformed. */
static uint32_t read_entry(struct tree_entry *out, const struct run_builder *builder,
			   uint32_t offset)
{
	struct span in = builder->tree->body;

	if (!cursor_skip(&in, offset) ||
	    !cursor_take_tree_entry(out, &in, builder->checker->inventory.hash->digest_size))
		return 0;
	return (uint32_t)(builder->tree->body.size - in.size);
}

static bool follows_plainly(const struct run_builder *builder, const struct tree_entry *entry)
{
	return !builder->previous.id || syntax_neighbours_are_plain(&builder->previous, entry);
}

static int close_run(struct run_builder *builder, struct vcs_error *err)
{
	int rc;

	if (!builder->open.entry_count)
		return 0;
	builder->open.end = builder->position;
	rc = graph_add(&builder->open.links, &builder->checker->graph, builder->writer,
		       NODE_OF_TARGETS, builder->targets, builder->target_count, err);
	buffer_append(&builder->tree->notes, &builder->open, sizeof(builder->open));
	builder->open = (struct tree_run){ 0 };
	builder->target_count = 0;
	return rc;
}

static int note_special_blob(struct checker *checker, const struct tree_entry *entry,
			     const struct vcs_oid *id, struct vcs_error *err)
{
	unsigned reserved = reserved_names(entry->name);
	int rc = 0;

	if (!(reserved & (RESERVED_GITMODULES | RESERVED_GITATTRIBUTES)) ||
	    (entry->mode & MODE_TYPE_MASK) == MODE_SYMLINK)
		return 0;
	pthread_mutex_lock(&checker->lock);
	if (reserved & RESERVED_GITMODULES)
		rc = oid_set_add(NULL, NULL, &checker->gitmodules, id, err);
	if (!rc && reserved & RESERVED_GITATTRIBUTES)
		rc = oid_set_add(NULL, NULL, &checker->gitattributes, id, err);
	pthread_mutex_unlock(&checker->lock);
	return rc;
}

static int add_entry(struct run_builder *builder, const struct tree_entry *entry,
		     struct vcs_error *err)
{
	struct checker *checker = builder->checker;
	struct tree_run *run = &builder->open;
	struct vcs_oid id = oid_from_raw(entry->id, checker->inventory.hash);
	enum vcs_object_type type = tree_mode_type(entry->mode);
	bool wrong_type = false;
	int rc = note_special_blob(checker, entry, &id, err);

	if (!rc && type != VCS_OBJECT_COMMIT)
		rc = target_of_link(&builder->targets[builder->target_count++], &wrong_type,
				    checker, &id, type, err);
	if (wrong_type)
		run->doubts |= DOUBT_LINKS;
	if (syntax_check_entry(entry, checker->inventory.hash, checker->options->strict))
		run->doubts |= DOUBT_SYNTAX;
	if (!follows_plainly(builder, entry))
		run->doubts |= run->entry_count ? DOUBT_SYNTAX : DOUBT_SEAM;
	if (!run->entry_count++)
		run->start = builder->position;
	run->last_entry = builder->position;
	builder->previous = *entry;
	return rc;
}

/* Reads every entry that starts before @offset. */
static int read_up_to(struct run_builder *builder, size_t offset, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && !builder->malformed && builder->position < offset) {
		struct tree_entry entry;
		uint32_t next = read_entry(&entry, builder, builder->position);

		builder->malformed = !next;
		if (builder->malformed)
			break;
		rc = add_entry(builder, &entry, err);
		builder->position = next;
		if (!rc && builder->open.entry_count == RUN_MAX_ENTRIES)
			rc = close_run(builder, err);
	}
	return rc;
}

/* The bytes of the base's @run lie at the position. Equal bytes parse to equal entries. */
static int adopt_run(struct run_builder *builder, struct tree_run run, struct vcs_error *err)
{
	struct tree_entry first;
	int rc = close_run(builder, err);

	run.last_entry = builder->position + (run.last_entry - run.start);
	run.end = builder->position + (run.end - run.start);
	run.start = builder->position;
	run.doubts &= ~DOUBT_SEAM;
	if (!read_entry(&first, builder, run.start) || !follows_plainly(builder, &first))
		run.doubts |= DOUBT_SEAM;
	read_entry(&builder->previous, builder, run.last_entry);
	builder->position = run.end;
	buffer_append(&builder->tree->notes, &run, sizeof(run));
	return rc;
}

static size_t first_run_from(const struct tree_run *runs, size_t count, uint32_t offset)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (runs[middle].start < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* @copy puts its bytes at the offset @to. A delta need not keep to the bounds of entries. */
static int adopt_copied_runs(struct run_builder *builder, const struct walk_object *base,
			     const struct delta_op *copy, size_t to, struct vcs_error *err)
{
	size_t count, copy_end = (size_t)copy->offset + copy->size;
	const struct tree_run *runs = tree_runs_of(&count, base);
	int rc = 0;

	for (size_t i = first_run_from(runs, count, copy->offset);
	     !rc && i < count && runs[i].end <= copy_end; i++) {
		size_t start = to + (runs[i].start - copy->offset);

		if (runs[i].entry_count < RUN_MIN_ENTRIES)
			continue;
		rc = read_up_to(builder, start, err);
		if (!rc && !builder->malformed && builder->position == start)
			rc = adopt_run(builder, runs[i], err);
	}
	return rc;
}

int tree_runs_build(struct checker *checker, struct graph_writer *writer, struct walk_object *tree,
		    const struct walk_object *base, struct span delta, struct vcs_error *err)
{
	struct run_builder builder = { .checker = checker, .writer = writer, .tree = tree };
	uint64_t base_size, size;
	struct delta_op op;
	int rc = 0;

	if (base && cursor_take_delta_header(&base_size, &size, &delta))
		for (size_t to = 0; !rc && cursor_take_delta_op(&op, &delta); to += op.size)
			if (!op.literal)
				rc = adopt_copied_runs(&builder, base, &op, to, err);
	if (!rc)
		rc = read_up_to(&builder, tree->body.size, err);
	if (!rc)
		rc = close_run(&builder, err);
	return rc ? rc : buffer_check(&tree->notes, err);
}
