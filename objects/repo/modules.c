#include "objects/repo/modules.h"

#include <stdlib.h>

#include "objects/repo/hashed_files.h"

struct module_search {
	struct string_list pending;
	struct string_list seen; /* resolved, since a link may lead back up */
	struct string_list names;
};

static bool has_file(const char *dir, const char *name)
{
	struct path path;

	return !path_join(&path, dir, name, NULL) && path_is_file(path.text);
}

/* Queues "@dir/NAME@suffix" for each entry. */
static int queue_entries(struct module_search *search, const char *dir, const char *suffix,
			 struct vcs_error *err)
{
	int rc = dir_list_optional(&search->names, dir, err);

	for (size_t i = 0; !rc && i < search->names.count; i++)
		rc = string_list_adopt(
			&search->pending,
			string_format("%s/%s%s", dir, search->names.items[i], suffix), err);
	return rc;
}

static int queue_modules_of(struct module_search *search, const char *git_dir,
			    struct vcs_error *err)
{
	struct path worktrees;
	int rc = path_join(&worktrees, git_dir, "worktrees", err);

	if (!rc)
		rc = queue_entries(search, worktrees.text, "/modules", err);
	return rc ? rc :
		    string_list_adopt(&search->pending, string_format("%s/modules", git_dir), err);
}

/* A submodule's name may have slashes, so what is no repository may hold some. */
static int visit(struct string_list *out, struct module_search *search, const char *dir,
		 struct vcs_error *err)
{
	struct path resolved;
	int rc;

	if (!path_is_directory(dir))
		return 0;
	rc = path_resolve(&resolved, dir, err);
	if (rc || string_list_contains(&search->seen, resolved.text))
		return rc;
	rc = string_list_add(&search->seen, resolved.text, err);
	if (rc)
		return rc;
	/* Half-way through a conversion in place, a repository may have only its config. */
	if (!has_file(dir, "HEAD") && !has_file(dir, "config"))
		return queue_entries(search, dir, "", err);
	rc = string_list_add(out, dir, err);
	return rc ? rc : queue_modules_of(search, dir, err);
}

int modules_list(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct module_search search = { 0 };
	size_t first = out->count;
	int rc = string_list_add(&search.seen, common_dir, err);

	if (!rc)
		rc = string_list_adopt(&search.pending, string_format("%s/" LINKS_DIR, common_dir),
				       err);
	if (!rc)
		rc = queue_modules_of(&search, common_dir, err);
	while (!rc && search.pending.count) {
		char *dir = search.pending.items[--search.pending.count];

		rc = visit(out, &search, dir, err);
		free(dir);
	}
	for (size_t last = out->count; first + 1 < last; first++) {
		char *holder = out->items[first];

		out->items[first] = out->items[--last];
		out->items[last] = holder;
	}
	string_list_release(&search.pending);
	string_list_release(&search.seen);
	string_list_release(&search.names);
	return rc;
}
