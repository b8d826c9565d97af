/* What only one of a copy's two folders holds. */

#include "objects/migrate/run.h"

#include "lib/dir_tree.h"
#include "objects/map/borrow.h"
#include "objects/repo/locate.h"

#define NAMES_SHOWN 5

struct folder_survey {
	struct migration *migration;
	struct string_list folders; /* by name */
	struct string_list orphans; /* lenders that only the new folder has; absolute */
};

/* Appends @name, unless enough are shown. */
static void list_name(struct buffer *list, size_t *count, const char *name)
{
	if ((*count)++ < NAMES_SHOWN)
		buffer_printf(list, "%s%s", *count > 1 ? ", " : "", name);
}

static int warn(struct folder_survey *self, const char *dir, const char *what, struct buffer *list,
		size_t count, struct vcs_error *err)
{
	int rc;

	if (count > NAMES_SHOWN)
		buffer_printf(list, " and %zu more", count - NAMES_SHOWN);
	rc = buffer_check(list, err);
	if (rc || !count)
		return rc;
	return string_list_adopt(&self->migration->warnings,
				 string_format("%s: %s: %s", dir, what, buffer_string(list)), err);
}

/* A fork's copy keeps its lender when that is renamed or deleted in the old folder. */
static int note_orphan(struct folder_survey *self, size_t index, struct vcs_error *err)
{
	struct migration *migration = self->migration;
	struct string_list lenders = { 0 };
	const char *name = NULL;
	struct path top;
	int rc = 0;

	/* What is wrong with its alternates is among its problems. */
	if (map_list_lenders(&lenders, migration->repos[index].destination, NULL) == VCS_ENOMEM)
		rc = error_no_memory(err);
	if (!rc && lenders.count)
		rc = path_resolve(&top, migration->new_dir, err);
	if (!rc && lenders.count)
		name = path_within(lenders.items[0], top.text);
	if (name && !dir_has(migration->old_dir, name)) {
		rc = string_list_add(&self->orphans, lenders.items[0], err);
		if (!rc)
			rc = string_list_adopt(
				&migration->warnings,
				string_format(
					"%s borrows from %s, which is not in the old folder; before you remove that, "
					"run in the fork `git repack -a -d && rm objects/info/alternates && vcs map build`",
					migration->repos[index].destination, name),
				err);
	}
	string_list_release(&lenders);
	return rc;
}

static bool is_removable(const struct folder_survey *self, const char *path,
			 UNUSED const char *name)
{
	struct path real;

	if (!path_is_directory(path) || path_resolve(&real, path, NULL))
		return false;
	for (size_t i = 0; i < self->orphans.count; i++)
		if (path_within(self->orphans.items[i], real.text))
			return false;
	return true;
}

static bool is_left_behind(const struct folder_survey *self, const char *path, const char *name)
{
	const struct migration_plan *plan = &self->migration->plan;
	struct string_list entries = { 0 };
	bool has_entries;

	if (!path_is_directory(path))
		return path_is_file(path);
	if (dir_has(path, "HEAD") || dir_has(path, ".git") ||
	    string_list_contains(&self->folders, name))
		return false;
	for (size_t i = 0; i < plan->link_count; i++)
		if (path_within(plan->links[i].name, name))
			return false;
	has_entries = !dir_list(&entries, path, NULL) && entries.count;
	string_list_release(&entries);
	return has_entries;
}

/* One direction of the comparison. */
struct folder_side {
	const char *top;
	const char *other_top;
	bool (*counts)(const struct folder_survey *self, const char *path, const char *name);
	const char *what;
};

/* @folder is a name, or "" for the top. */
static int warn_of_extras(struct folder_survey *self, const struct folder_side *side,
			  const char *folder, struct vcs_error *err)
{
	const char *slash = *folder ? "/" : "";
	struct string_list entries = { 0 };
	struct buffer extras = { 0 };
	struct path dir, name, path;
	size_t count = 0;
	int rc = path_format(&dir, err, "%s%s%s", side->top, slash, folder);

	if (!rc && path_is_directory(dir.text))
		rc = dir_list(&entries, dir.text, err);
	for (size_t i = 0; !rc && i < entries.count; i++) {
		const char *entry = entries.items[i];

		rc = path_format(&name, err, "%s%s%s", folder, slash, entry);
		if (!rc)
			rc = path_join(&path, dir.text, entry, err);
		if (!rc && *entry != '.' && strcmp(entry, "lost+found") != 0 &&
		    !dir_has(side->other_top, name.text) &&
		    side->counts(self, path.text, name.text))
			list_name(&extras, &count, entry);
	}
	if (!rc)
		rc = warn(self, dir.text, side->what, &extras, count, err);
	buffer_release(&extras);
	string_list_release(&entries);
	return rc;
}

static int compare_folder(struct folder_survey *self, const char *folder, struct vcs_error *err)
{
	const struct migration *migration = self->migration;
	const struct folder_side sides[] = {
		{ migration->old_dir, migration->new_dir, is_left_behind,
		  "files beside the repositories are not copied; copy those that the server needs" },
		{ migration->new_dir, migration->old_dir, is_removable,
		  "these are not in the old folder; remove those that were deleted or renamed there" },
	};
	int rc = warn_of_extras(self, &sides[0], folder, err);

	return rc ? rc : warn_of_extras(self, &sides[1], folder, err);
}

int leftovers_warn(struct migration *migration, struct vcs_error *err)
{
	struct folder_survey self = { .migration = migration };
	const struct string_list *folders = &self.folders;
	int rc = folders_list(&self.folders, &migration->plan, false, err);

	for (size_t i = 0; !rc && i < migration->plan.count; i++)
		rc = note_orphan(&self, i, err);
	if (!rc)
		rc = compare_folder(&self, "", err);
	for (size_t i = 0; !rc && i < folders->count; i++)
		if (!i || strcmp(folders->items[i], folders->items[i - 1]) != 0)
			rc = compare_folder(&self, folders->items[i], err);
	string_list_release(&self.folders);
	string_list_release(&self.orphans);
	return rc;
}
