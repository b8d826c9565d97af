#include "objects/worktree/add/named.h"

#include <fcntl.h>

static int check_way(const struct worktree *tree, const struct pathspec_item *item,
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

/* What exists but yields nothing, such as an empty directory, is no mistake. */
static int excuse_item(struct pathspec_item *item, const struct worktree *tree, bool tracked_only,
		       struct vcs_error *err)
{
	struct stat info;

	if (index_find(&tree->index, span_of_string(item->path)))
		return error_set(
			err, VCS_EINVALID,
			"'%s' is marked skip-worktree; widen the sparse checkout or clear the mark first",
			item->typed);
	item->matched = !*item->path || (!tracked_only && !fstatat(tree->top_fd, item->path, &info,
								   AT_SYMLINK_NOFOLLOW));
	return check_way(tree, item, err);
}

static bool all_matched(size_t *known, const struct pathspec *pathspec)
{
	while (*known < pathspec->count && pathspec->items[*known].matched)
		++*known;
	return *known == pathspec->count;
}

int named_check_found(const struct worktree *tree, const struct stage_options *options,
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
			rc = excuse_item(&pathspec->items[i], tree, options->tracked_only, err);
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

void named_report_ignored(const struct stage_options *options, const struct string_list *ignored)
{
	for (size_t i = 0; i < ignored->count; i++)
		if (is_spelled_out(options->pathspec, ignored->items[i]))
			options->report(options->context, STAGE_IGNORED, ignored->items[i]);
}
