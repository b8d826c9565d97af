/*
 * Pairs new files with those they came from, with git's result. Three rounds each take what the
 * last left: equal contents; a name that is unique on both sides; the best scores of all pairs.
 */

#include <fcntl.h>
#include <stdlib.h>

#include "objects/worktree/status/likeness.h"
#include "objects/worktree/status/status.h"

#define MIN_LIKENESS (LIKENESS_FULL / 2)
#define MIN_LIKENESS_BY_NAME (LIKENESS_FULL / 4 * 3)
#define MAX_EQUAL_SOURCES 100
#define PAIRS_PER_TARGET 4

struct file {
	struct status_change *change;
	const char *name; /* the last component */
	struct vcs_oid id;
	uint32_t mode;
	bool in_work_tree;
	bool has_size;
	uint64_t size;
	struct line_counts print;
	struct file *source; /* of a target */
	size_t uses;	     /* of a source; one that is still there uses itself */
};

struct files {
	struct file **items;
	size_t count;
};

struct pair {
	struct file *source; /* NULL in a free slot */
	struct file *target;
	unsigned likeness;
	bool same_name;
	size_t slot;
};

struct finder {
	const struct worktree *tree;
	struct odb_reader reader;
	struct buffer contents;
	bool copies;
	struct file *all; /* by path */
	size_t count;
	struct files sources; /* those still in play */
	struct files targets;
};

static bool is_regular(const struct file *file)
{
	return file->mode == MODE_FILE || file->mode == MODE_EXECUTABLE;
}

/* The index has no id for a file that is only intended. One that cannot be held stays unpaired. */
static int read_intended(struct finder *self, struct file *file, struct vcs_error *err)
{
	const char *path = file->change->path;
	struct stat info;
	int rc;

	if (fstatat(self->tree->top_fd, path, &info, AT_SYMLINK_NOFOLLOW))
		return error_from_errno(err, "cannot read %s", path);
	file->mode = 0;
	if ((!S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode)) ||
	    (uint64_t)info.st_size > OBJECT_MAX_HELD_SIZE)
		return 0;
	rc = worktree_read(&self->contents, self->tree, path, &info, err);
	file->mode = worktree_mode(self->tree, &info, file->change->entry);
	file->id = object_id(self->tree->repo->hash, VCS_OBJECT_BLOB, buffer_span(&self->contents));
	file->size = self->contents.size;
	file->has_size = true;
	return rc ? rc : object_check_collision(&file->id, self->tree->repo->hash, path, err);
}

static int find_size(struct finder *self, struct file *file, struct vcs_error *err)
{
	struct object_info info = { .size = file->size };
	int rc = file->has_size ? 0 : odb_read_info(&info, &self->reader, &file->id, err);

	file->size = info.size;
	file->has_size = true;
	return rc ? error_wrap(err, rc, "%s", file->change->path) : 0;
}

static int find_print(struct finder *self, struct file *file, struct vcs_error *err)
{
	enum vcs_object_type type;
	int rc;

	if (file->print.lines || !file->size || file->size > OBJECT_MAX_HELD_SIZE)
		return 0;
	rc = file->in_work_tree ? read_intended(self, file, err) :
				  odb_read(&self->contents, &type, &self->reader, &file->id, err);
	return rc ? rc : line_counts_take(&file->print, buffer_span(&self->contents), err);
}

static int measure(struct pair *pair, struct finder *self, unsigned minimum, struct vcs_error *err)
{
	struct file *source = pair->source, *target = pair->target;
	int rc;

	pair->same_name = !strcmp(source->name, target->name);
	if (!is_regular(source) || !is_regular(target))
		return 0;
	rc = find_size(self, source, err);
	if (!rc)
		rc = find_size(self, target, err);
	if (rc || !likeness_is_possible(source->size, target->size, minimum))
		return rc;
	rc = find_print(self, source, err);
	if (!rc)
		rc = find_print(self, target, err);
	if (!rc)
		pair->likeness = likeness_of(&source->print, &target->print);
	return rc;
}

static void join(struct file *source, struct file *target)
{
	target->source = source;
	source->uses++;
}

static void list_unpaired(struct finder *self, enum status_side side)
{
	self->sources.count = self->targets.count = 0;
	for (struct file *file = self->all; file < self->all + self->count; file++) {
		if (file->change->codes[side] != 'A') {
			if (self->copies || !file->uses)
				self->sources.items[self->sources.count++] = file;
		} else if (!file->source) {
			self->targets.items[self->targets.count++] = file;
		}
	}
}

static int compare_ids(const void *left, const void *right)
{
	const struct file *a = *(struct file *const *)left, *b = *(struct file *const *)right;
	int order = oid_compare(&a->id, &b->id);

	return order ? order : (a > b) - (a < b);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp((*(struct file *const *)left)->name, (*(struct file *const *)right)->name);
}

static void sort_both(struct finder *self, int (*compare)(const void *, const void *))
{
	qsort((void *)self->sources.items, self->sources.count, sizeof(struct file *), compare);
	qsort((void *)self->targets.items, self->targets.count, sizeof(struct file *), compare);
}

/* Among the sources from @first on that equal @target, the best; SIZE_MAX if there is none. */
static size_t pick_equal(const struct files *sources, size_t first, const struct file *target)
{
	size_t best = SIZE_MAX, end = MIN_OF(sources->count, first + MAX_EQUAL_SOURCES);
	int best_merit = -1;

	for (size_t i = first; i < end && oid_equal(&sources->items[i]->id, &target->id); i++) {
		const struct file *source = sources->items[i];
		int merit = !source->uses + !strcmp(source->name, target->name);

		if (merit > best_merit && !((source->mode ^ target->mode) & MODE_TYPE_MASK)) {
			best = i;
			best_merit = merit;
		}
	}
	return best;
}

static void pair_equal(struct finder *self)
{
	struct file **sources = self->sources.items;

	sort_both(self, compare_ids);
	for (size_t i = 0, first = 0; i < self->targets.count; i++) {
		struct file *target = self->targets.items[i];
		size_t best;

		while (first < self->sources.count &&
		       oid_compare(&sources[first]->id, &target->id) < 0)
			first++;
		best = pick_equal(&self->sources, first, target);
		if (best == SIZE_MAX)
			continue;
		join(sources[best], target);
		if (self->copies)
			continue;
		for (; best > first; best--)
			sources[best] = sources[best - 1];
		first++;
	}
}

static bool has_unique_name(const struct files *files, size_t at)
{
	return (!at || compare_names(&files->items[at - 1], &files->items[at])) &&
	       (at + 1 == files->count || compare_names(&files->items[at], &files->items[at + 1]));
}

static int pair_by_name(struct finder *self, struct vcs_error *err)
{
	int rc = 0;

	sort_both(self, compare_names);
	for (size_t i = 0, j = 0; !rc && i < self->sources.count && j < self->targets.count;) {
		struct pair pair = { self->sources.items[i], .target = self->targets.items[j] };
		int order = strcmp(pair.source->name, pair.target->name);

		if (!order && has_unique_name(&self->sources, i) &&
		    has_unique_name(&self->targets, j))
			rc = measure(&pair, self, MIN_LIKENESS_BY_NAME, err);
		if (pair.likeness >= MIN_LIKENESS_BY_NAME)
			join(pair.source, pair.target);
		i += order <= 0;
		j += order >= 0;
	}
	return rc;
}

static unsigned merit_of(const struct pair *pair)
{
	return pair->source ? 1 + 2 * pair->likeness + pair->same_name : 0;
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	if (merit_of(a) != merit_of(b))
		return merit_of(a) > merit_of(b) ? -1 : 1;
	return (a->slot > b->slot) - (a->slot < b->slot);
}

static int find_best_sources(struct pair *best, struct finder *self, struct file *target,
			     struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < self->sources.count; i++) {
		struct pair pair = { self->sources.items[i], .target = target }, *worst = best;

		rc = measure(&pair, self, MIN_LIKENESS, err);
		for (size_t slot = 1; slot < PAIRS_PER_TARGET; slot++)
			if (merit_of(&best[slot]) < merit_of(worst))
				worst = &best[slot];
		if (merit_of(&pair) > merit_of(worst))
			*worst = pair;
	}
	free(target->print.lines);
	target->print = (struct line_counts){ 0 };
	return rc;
}

static int pair_by_likeness(struct finder *self, int64_t limit, struct vcs_error *err)
{
	size_t count = self->targets.count * PAIRS_PER_TARGET;
	struct pair *pairs;
	int rc = 0;

	if (limit > 0 && limit <= UINT32_MAX &&
	    (uint64_t)self->sources.count * self->targets.count > (uint64_t)limit * (uint64_t)limit)
		return 0;
	pairs = array_new(count, sizeof(*pairs));
	if (!pairs)
		return error_no_memory(err);
	for (size_t i = 0; !rc && i < self->targets.count; i++)
		rc = find_best_sources(&pairs[i * PAIRS_PER_TARGET], self, self->targets.items[i],
				       err);
	for (size_t i = 0; i < count; i++)
		pairs[i].slot = i;
	qsort(pairs, count, sizeof(*pairs), compare_pairs);
	for (int reuses = 0; reuses <= self->copies; reuses++)
		for (size_t i = 0; i < count && pairs[i].likeness >= MIN_LIKENESS; i++)
			if (!pairs[i].target->source && (reuses || !pairs[i].source->uses))
				join(pairs[i].source, pairs[i].target);
	free(pairs);
	return rc;
}

static void gather(struct finder *self, struct status *status, enum status_side side)
{
	for (size_t i = 0; i < status->count; i++) {
		struct status_change *change = &status->changes[i];
		const char *slash = strrchr(change->path, '/'), code = change->codes[side];
		const struct index_entry *entry =
			side == SIDE_STAGED && code != 'A' ? change->head : change->entry;

		if (change->in_conflict || !strchr(self->copies ? "ADMT" : "AD", code))
			continue;
		self->all[self->count++] = (struct file){
			.change = change,
			.name = slash ? slash + 1 : change->path,
			.id = entry->id,
			.mode = entry->mode,
			.in_work_tree = side == SIDE_UNSTAGED && code == 'A',
			.uses = code == 'M' || code == 'T',
		};
	}
}

/* The last file to come from a deleted one is its rename; any others are copies. */
static void record(struct finder *self, enum status_side side)
{
	for (struct file *file = self->all; file < self->all + self->count; file++) {
		if (!file->source)
			continue;
		file->change->from = file->source->change->path;
		file->change->codes[side] = --file->source->uses ? 'C' : 'R';
		if (!file->source->uses)
			file->source->change->codes[side] = ' ';
	}
}

static int pair_all(struct finder *self, enum status_side side, int64_t limit,
		    struct vcs_error *err)
{
	int rc = 0;

	list_unpaired(self, side);
	if (!self->sources.count || !self->targets.count)
		return 0;
	for (size_t i = 0; !rc && side == SIDE_UNSTAGED && i < self->targets.count; i++)
		rc = read_intended(self, self->targets.items[i], err);
	pair_equal(self);
	list_unpaired(self, side);
	if (!rc && !self->copies)
		rc = pair_by_name(self, err);
	list_unpaired(self, side);
	if (!rc)
		rc = pair_by_likeness(self, limit, err);
	record(self, side);
	return rc;
}

int status_find_renames(struct status *status, enum status_side side,
			const struct status_options *options, struct vcs_error *err)
{
	struct finder self = {
		.tree = &status->tree,
		.reader = { .odb = status->tree.repo->odb },
		.copies = options->renames == RENAMES_AND_COPIES,
		.all = array_new(status->count, sizeof(struct file)),
		.sources.items = (struct file **)array_new(status->count, sizeof(struct file *)),
		.targets.items = (struct file **)array_new(status->count, sizeof(struct file *)),
	};
	int rc = self.all && self.sources.items && self.targets.items ? 0 : error_no_memory(err);

	if (!rc) {
		gather(&self, status, side);
		rc = pair_all(&self, side, options->rename_limit, err);
	}
	for (size_t i = 0; i < self.count; i++)
		free(self.all[i].print.lines);
	free(self.all);
	free((void *)self.sources.items);
	free((void *)self.targets.items);
	buffer_release(&self.contents);
	odb_reader_release(&self.reader);
	return rc;
}
