#include "objects/worktree/add/stage.h"

#include <fcntl.h>
#include <stdlib.h>

#include "objects/worktree/add/blobs.h"

/* Beside enum file_state: an entry in the way of a new one, which git drops without a word. */
#define FILE_DISPLACED UINT8_MAX

struct stage_run {
	struct worktree *tree;
	const struct stage_options *options;
	uint8_t *states;
	struct string_list untracked;
	struct string_list ignored;
	struct string_list unreadable;
	/* The tracked files that changed, then the untracked ones, then the removals. */
	struct index_entry *changes;
	size_t count;
	size_t capacity;
};

static int check_leading_dirs(const struct worktree *tree, const struct pathspec_item *item,
			      struct vcs_error *err)
{
	for (const char *slash = item->path; (slash = strchr(slash, '/')); slash++) {
		const struct index_entry *entry;
		struct stat info;
		struct path dir;
		int rc = path_format(&dir, err, "%.*s", (int)(slash - item->path), item->path);

		if (rc)
			return rc;
		if (!fstatat(tree->top_fd, dir.text, &info, AT_SYMLINK_NOFOLLOW) &&
		    S_ISLNK(info.st_mode))
			return error_set(err, VCS_EINVALID,
					 "pathspec '%s' is beyond the symbolic link %s",
					 item->typed, dir.text);
		entry = index_find(&tree->index, span_of_string(dir.text));
		if ((entry && entry->mode == MODE_GITLINK) ||
		    worktree_is_repository(tree, dir.text))
			return error_set(err, VCS_EINVALID,
					 "pathspec '%s' is in the submodule %s; add it there",
					 item->typed, dir.text);
	}
	return 0;
}

/* A path that exists but holds nothing to add, such as an empty directory, is no error. */
static int check_unmatched_item(struct pathspec_item *item, const struct worktree *tree,
				bool tracked_only, struct vcs_error *err)
{
	struct stat info;

	if (index_find(&tree->index, span_of_string(item->path)))
		return error_set(
			err, VCS_EINVALID,
			"'%s' is marked skip-worktree; widen the sparse checkout or clear the mark first",
			item->typed);
	item->matched = !*item->path || (!tracked_only && !fstatat(tree->top_fd, item->path, &info,
								   AT_SYMLINK_NOFOLLOW));
	return check_leading_dirs(tree, item, err);
}

static bool all_matched(size_t *known, const struct pathspec *pathspec)
{
	while (*known < pathspec->count && pathspec->items[*known].matched)
		++*known;
	return *known == pathspec->count;
}

/* Fails for the first item that matches neither the index nor @untracked, unless git allows it. */
static int check_pathspec_matched(const struct worktree *tree, const struct stage_options *options,
				  const struct string_list *untracked, struct vcs_error *err)
{
	struct pathspec *pathspec = options->pathspec;
	const struct index *index = &tree->index;
	size_t known = 0;
	int rc = 0;

	for (size_t i = 0; i < untracked->count && !all_matched(&known, pathspec); i++)
		pathspec_note_match(pathspec, untracked->items[i]);
	for (size_t i = 0; i < index->count && !all_matched(&known, pathspec); i++)
		if (!(index->entries[i].flags & INDEX_SKIP_WORKTREE))
			pathspec_note_match(pathspec, (const char *)index->entries[i].path.data);
	for (size_t i = known; !rc && i < pathspec->count; i++)
		if (!pathspec->items[i].matched && !pathspec->items[i].excludes)
			rc = check_unmatched_item(&pathspec->items[i], tree, options->tracked_only,
						  err);
	return rc ? rc : pathspec_check_matched(pathspec, err);
}

static bool is_spelled_out(const struct pathspec *pathspec, const char *path)
{
	size_t size = strlen(path) - string_ends_with(path, "/");

	for (size_t i = 0; i < pathspec->count; i++) {
		const struct pathspec_item *item = &pathspec->items[i];

		if (!item->excludes && !strncmp(item->path, path, size) &&
		    (!item->path[size] || item->path[size] == '/'))
			return true;
	}
	return false;
}

/* Reports those of the sorted @ignored that an item spells out, or leads through. */
static void report_ignored(const struct stage_options *options, const struct string_list *ignored)
{
	for (size_t i = 0; i < ignored->count; i++)
		if (is_spelled_out(options->pathspec, ignored->items[i]))
			options->report(options->context, STAGE_IGNORED, ignored->items[i]);
}

static int add_change(struct stage_run *staging, struct span path, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(staging->changes, staging->capacity, staging->count + 1, err);

	if (!rc)
		staging->changes[staging->count++] = (struct index_entry){ .path = path };
	return rc;
}

static bool is_first_stage(const struct index *index, size_t at)
{
	return !at || !span_equal(index->entries[at - 1].path, index->entries[at].path);
}

static bool is_removed(uint8_t state)
{
	return state == FILE_DELETED || state == FILE_DISPLACED;
}

/* As in git, touching a file and adding it again brings its blob back. */
static int find_lost_blobs(struct stage_run *staging, struct vcs_error *err)
{
	const struct worktree *tree = staging->tree;

	for (size_t i = 0; i < tree->index.count; i++) {
		const struct index_entry *entry = &tree->index.entries[i];
		int rc = entry->flags & INDEX_UP_TO_DATE ?
				 odb_exists(tree->repo->odb, &entry->id, err) :
				 0;

		if (rc == VCS_ENOTFOUND)
			staging->states[i] = FILE_MODIFIED;
		else if (rc)
			return rc;
	}
	return 0;
}

static int list_tracked(struct stage_run *staging, bool removed, struct vcs_error *err)
{
	const struct index *index = &staging->tree->index;
	int rc = 0;

	for (size_t i = 0; !rc && i < index->count; i++)
		if (staging->states[i] != FILE_CLEAN && is_removed(staging->states[i]) == removed &&
		    is_first_stage(index, i))
			rc = add_change(staging, index->entries[i].path, err);
	return rc;
}

static void displace(struct stage_run *staging, size_t at)
{
	if (staging->states[at] != FILE_DELETED)
		staging->states[at] = FILE_DISPLACED;
}

/* A path is a file or a directory, never both; the pathspec may have missed the old one. */
static int displace_around(struct stage_run *staging, struct span path, struct vcs_error *err)
{
	const struct index *index = &staging->tree->index;
	struct path dir;
	int rc = path_format(&dir, err, "%.*s/", SPAN_ARG(path));

	if (rc)
		return rc;
	for (size_t size = 0; size < path.size; size++) {
		const struct index_entry *file =
			path.data[size] == '/' ? index_find(index, span_of(path.data, size)) : NULL;

		if (file)
			displace(staging, (size_t)(file - index->entries));
	}
	for (size_t at = index_position(index, span_of_string(dir.text));
	     at < index->count && span_starts_with(index->entries[at].path, dir.text); at++)
		displace(staging, at);
	return 0;
}

static int list_untracked(struct stage_run *staging, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < staging->untracked.count; i++) {
		const char *name = staging->untracked.items[i];
		struct span path = span_of(name, strlen(name) - string_ends_with(name, "/"));

		rc = index_keep_path(&path, &staging->tree->index, path, span_of(NULL, 0), err);
		if (!rc)
			rc = add_change(staging, path, err);
		if (!rc)
			rc = displace_around(staging, path, err);
	}
	return rc;
}

/* Gives the directories of a new file the case that they have in the index. */
static int respell(struct stage_run *staging, struct index_entry *change,
		   const struct caseless_set *tracked, struct vcs_error *err)
{
	struct span path = change->path;

	for (size_t size = path.size; size--;) {
		const struct span *neighbour =
			path.data[size] == '/' ?
				caseless_find_below(tracked, span_of(path.data, size)) :
				NULL;
		int rc;

		if (!neighbour)
			continue;
		if (index_has_directory(&staging->tree->index, span_of(path.data, size + 1)))
			break;
		rc = index_keep_path(&change->path, &staging->tree->index,
				     span_of(neighbour->data, size),
				     span_of(path.data + size, path.size - size), err);
		return rc ? rc : displace_around(staging, change->path, err);
	}
	return 0;
}

/* Applies core.ignoreCase to the untracked files, once they have been read by their own names. */
static int settle_case(struct stage_run *staging, struct vcs_error *err)
{
	struct caseless_set tracked = { 0 }, added = { 0 };
	size_t first = staging->count - staging->untracked.count;
	int rc = worktree_caseless_paths(&tracked, staging->tree, err);

	for (size_t i = 0; !rc && i < staging->count; i++)
		rc = caseless_add(&added, staging->changes[i].path, err);
	caseless_sort(&added);
	for (size_t i = first; !rc && i < staging->count; i++) {
		rc = worktree_check_clash(&added, staging->changes[i].path, err);
		if (!rc)
			rc = respell(staging, &staging->changes[i], &tracked, err);
	}
	caseless_release(&tracked);
	caseless_release(&added);
	return rc;
}

static void report_changes(const struct stage_run *staging)
{
	const struct stage_options *options = staging->options;
	const struct index *index = &staging->tree->index;
	size_t next = 0;

	for (size_t i = 0; i < index->count; i++) {
		const struct index_entry *old = &index->entries[i];
		const char *path = (const char *)old->path.data;
		const struct index_entry *change;

		if (!is_first_stage(index, i))
			continue;
		if (staging->states[i] == FILE_DELETED)
			options->report(options->context, STAGE_REMOVED, path);
		if (next == staging->count || !span_equal(staging->changes[next].path, old->path))
			continue;
		change = &staging->changes[next++];
		if (old->stage || old->mode != change->mode || !oid_equal(&old->id, &change->id))
			options->report(options->context, STAGE_ADDED, path);
	}
	for (size_t i = 0; i < staging->untracked.count; i++) {
		const char *path = staging->untracked.items[i];

		options->report(options->context, STAGE_ADDED, path);
		if (string_ends_with(path, "/"))
			options->report(options->context, STAGE_EMBEDDED, path);
	}
	for (size_t i = 0; i < staging->unreadable.count; i++)
		options->report(options->context, STAGE_UNREADABLE, staging->unreadable.items[i]);
	report_ignored(options, &staging->ignored);
}

static int compare_resolved(const void *a, const void *b)
{
	return strcmp((const char *)((const struct index_resolved *)a)->path.data,
		      (const char *)((const struct index_resolved *)b)->path.data);
}

/* The record for @path, emptied; the first @sorted records are searched for an earlier one. */
static int renew_resolved(struct index_resolved **out, struct index *index, size_t sorted,
			  struct span path, struct vcs_error *err)
{
	const struct index_resolved empty = { .path = path };
	int rc = ARRAY_RESERVE(index->resolved, index->resolved_capacity, index->resolved_count + 1,
			       err);

	if (rc)
		return rc;
	*out = bsearch(&empty, index->resolved, sorted, sizeof(empty), compare_resolved);
	if (!*out)
		*out = &index->resolved[index->resolved_count++];
	**out = empty;
	return 0;
}

/* So that `git checkout --merge` can bring a conflict back. */
static int remember_conflicts(const struct stage_run *staging, struct vcs_error *err)
{
	struct index *index = &staging->tree->index;
	struct index_resolved *record = NULL;
	size_t sorted = index->resolved_count;
	int rc = 0;

	for (size_t i = 0; !rc && i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];

		if (is_first_stage(index, i)) {
			record = NULL;
			if (entry->stage && staging->states[i] != FILE_CLEAN)
				rc = renew_resolved(&record, index, sorted, entry->path, err);
		}
		if (record && entry->stage) {
			record->modes[entry->stage - 1] = entry->mode;
			record->ids[entry->stage - 1] = entry->id;
		}
	}
	if (index->resolved_count > sorted)
		qsort(index->resolved, index->resolved_count, sizeof(*record), compare_resolved);
	return rc;
}

static int compare_changes(const void *a, const void *b)
{
	return index_entry_compare(a, b);
}

static int apply_changes(struct stage_run *staging, struct vcs_error *err)
{
	int rc = list_tracked(staging, true, err);

	if (!rc)
		rc = remember_conflicts(staging, err);
	if (rc || !staging->count)
		return rc;
	qsort(staging->changes, staging->count, sizeof(*staging->changes), compare_changes);
	return index_apply(&staging->tree->index, staging->changes, staging->count, err);
}

int stage_changes(struct worktree *tree, const struct stage_options *options, struct vcs_error *err)
{
	struct stage_run staging = { .tree = tree, .options = options };
	const struct untracked_options walk = { options->pathspec,
						.with_ignored = options->with_ignored,
						.unreadable = &staging.unreadable };
	int rc = worktree_compare(&staging.states, tree, options->pathspec, err);

	if (!rc)
		rc = find_lost_blobs(&staging, err);
	if (!rc && !options->tracked_only)
		rc = worktree_untracked(&staging.untracked, &staging.ignored, tree, &walk, err);
	if (!rc)
		rc = check_pathspec_matched(tree, options, &staging.untracked, err);
	if (!rc)
		rc = list_tracked(&staging, false, err);
	if (!rc)
		rc = list_untracked(&staging, err);
	if (!rc)
		rc = record_blobs(staging.changes, staging.count, tree, options->dry_run,
				  options->progress, err);
	if (!rc && tree->ignores_case && staging.untracked.count)
		rc = settle_case(&staging, err);
	if (!rc && options->report)
		report_changes(&staging);
	if (!rc)
		rc = apply_changes(&staging, err);
	free(staging.states);
	free(staging.changes);
	string_list_release(&staging.untracked);
	string_list_release(&staging.ignored);
	string_list_release(&staging.unreadable);
	return rc;
}
