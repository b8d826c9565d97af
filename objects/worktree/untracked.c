/* Walks the work tree for what the index lacks. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects/repo/precompose.h"
#include "objects/worktree/ignore.h"
#include "objects/worktree/worktree.h"

struct untracked_level {
	struct string_list names; /* sorted; those of directories end in a slash */
	size_t next;
	size_t path_size;
	size_t rule_count; /* before this directory's own */
	bool ignored;
	bool listed_whole; /* nothing here is tracked, so the first find stands for all */
};

struct untracked_walker {
	const struct worktree *tree;
	const struct untracked_options *options;
	struct string_list *found;
	struct string_list *ignored;
	struct ignore_rules rules;
	struct caseless_set tracked;
	struct buffer path;
	struct untracked_level *levels;
	size_t depth;
	size_t capacity;
};

static int add_name(struct string_list *names, DIR *dir, const struct dirent *entry,
		    struct vcs_error *err)
{
	const char *name = entry->d_name;
	mode_t type = DTTOIF(entry->d_type);
	struct stat info;

	if (!strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, ".git"))
		return 0;
	if (entry->d_type == DT_UNKNOWN && !fstatat(dirfd(dir), name, &info, AT_SYMLINK_NOFOLLOW))
		type = info.st_mode;
	if (S_ISDIR(type))
		return string_list_adopt(names, string_format("%s/", name), err);
	return S_ISREG(type) || S_ISLNK(type) ? string_list_add(names, name, err) : 0;
}

static int list_names(struct string_list *names, const struct untracked_walker *walker,
		      const char *path, struct vcs_error *err)
{
	struct string_list *unreadable = walker->options->unreadable;
	int fd = openat(walker->tree->top_fd, *path ? path : ".",
			O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	int rc = 0;

	if (!dir) {
		if (errno == EACCES && unreadable)
			rc = string_list_add(unreadable, path, err);
		else if (errno != ENOENT)
			rc = error_from_errno(err, "cannot list %s", path);
		if (fd >= 0)
			close(fd);
		return rc;
	}
	while (!rc) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(dir);
		if (!entry) {
			rc = errno ? error_from_errno(err, "cannot list %s", path) : 0;
			break;
		}
		rc = add_name(names, dir, entry, err);
	}
	closedir(dir);
	if (!rc)
		rc = precompose_all(names, walker->tree->repo->config, err);
	string_list_sort(names);
	return rc;
}

static int enter(struct untracked_walker *walker, bool ignored, bool listed_whole,
		 struct vcs_error *err)
{
	const char *path = buffer_string(&walker->path);
	int rc = ARRAY_RESERVE(walker->levels, walker->capacity, walker->depth + 1, err);
	struct untracked_level *level;

	if (rc)
		return rc;
	level = &walker->levels[walker->depth++];
	*level = (struct untracked_level){ .path_size = walker->path.size,
					   .rule_count = walker->rules.count,
					   .ignored = ignored,
					   .listed_whole = listed_whole };
	rc = list_names(&level->names, walker, path, err);
	if (!rc && !walker->options->with_ignored &&
	    string_list_contains(&level->names, ".gitignore"))
		rc = ignore_enter(&walker->rules, walker->tree->repo->work_tree, path, err);
	return rc;
}

static void leave(struct untracked_walker *walker)
{
	struct untracked_level *level = &walker->levels[--walker->depth];

	ignore_leave(&walker->rules, level->rule_count);
	string_list_release(&level->names);
}

static int note_found(struct untracked_walker *walker, struct vcs_error *err)
{
	while (walker->levels[walker->depth - 1].listed_whole) {
		walker->path.size = walker->levels[walker->depth - 1].path_size;
		leave(walker);
	}
	return string_list_add(walker->found, buffer_string(&walker->path), err);
}

static const struct index_entry *find_tracked(const struct untracked_walker *walker)
{
	const struct index *index = &walker->tree->index;
	const struct index_entry *entry = index_find(index, buffer_span(&walker->path));
	const struct span *twin =
		entry ? NULL : caseless_find_twin(&walker->tracked, buffer_span(&walker->path));

	return twin ? index_find(index, *twin) : entry;
}

static bool has_entries_below(const struct untracked_walker *walker)
{
	struct span dir = buffer_span(&walker->path);

	return index_has_directory(&walker->tree->index, dir) ||
	       caseless_find_below(&walker->tracked, span_of(dir.data, dir.size - 1));
}

static int visit_directory(struct untracked_walker *walker, bool ignored, bool in_index,
			   struct vcs_error *err)
{
	const struct pathspec *pathspec = walker->options->pathspec;
	bool matches;

	buffer_append_byte(&walker->path, '/');
	if (walker->path.failed ||
	    !pathspec_may_match_below(pathspec, buffer_string(&walker->path)))
		return buffer_check(&walker->path, err);
	if (has_entries_below(walker))
		return enter(walker, ignored, false, err);
	if (ignored)
		return walker->ignored ?
			       string_list_add(walker->ignored, buffer_string(&walker->path), err) :
			       0;
	matches = pathspec_matches(pathspec, buffer_string(&walker->path));
	if (worktree_is_repository(walker->tree, buffer_string(&walker->path)))
		return matches && !in_index ? note_found(walker, err) : 0;
	if (!matches || !walker->options->whole_directories)
		return enter(walker, false, false, err);
	/* As in git, a directory in a tracked file's place shows only as that file's deletion. */
	return in_index ? 0 : enter(walker, false, true, err);
}

static int visit(struct untracked_walker *walker, const char *name, struct vcs_error *err)
{
	const struct untracked_level *level = &walker->levels[walker->depth - 1];
	bool is_directory = string_ends_with(name, "/"), ignored, matches;
	const struct index_entry *entry;
	const char *path;

	walker->path.size = level->path_size;
	buffer_append(&walker->path, name, strlen(name) - is_directory);
	if (walker->path.failed)
		return error_no_memory(err);
	path = buffer_string(&walker->path);
	entry = find_tracked(walker);
	if (entry && (!is_directory || entry->mode == MODE_GITLINK))
		return 0;
	ignored = level->ignored || ignore_matches(&walker->rules, path, is_directory);
	if (is_directory)
		return visit_directory(walker, ignored, entry != NULL, err);
	matches = pathspec_matches(walker->options->pathspec, path);
	if (matches && ignored && walker->ignored)
		return string_list_add(walker->ignored, path, err);
	return matches && !ignored ? note_found(walker, err) : 0;
}

int worktree_untracked(struct string_list *out, struct string_list *ignored,
		       const struct worktree *tree, const struct untracked_options *options,
		       struct vcs_error *err)
{
	struct untracked_walker walker = {
		.tree = tree, .options = options, .found = out, .ignored = ignored
	};
	int rc = options->with_ignored ? 0 : ignore_open(&walker.rules, tree->repo, err);

	if (!rc)
		rc = worktree_caseless_paths(&walker.tracked, tree, err);
	if (!rc)
		rc = enter(&walker, false, false, err);
	while (walker.depth) {
		struct untracked_level *level = &walker.levels[walker.depth - 1];

		if (!rc && level->next < level->names.count)
			rc = visit(&walker, level->names.items[level->next++], err);
		else
			leave(&walker);
	}
	free(walker.levels);
	caseless_release(&walker.tracked);
	buffer_release(&walker.path);
	ignore_release(&walker.rules);
	return rc;
}
