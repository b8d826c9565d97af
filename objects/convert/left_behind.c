#include "objects/convert/left_behind.h"

#include "lib/file.h"
#include "objects/repo/config/config.h"

static const struct {
	const char *path; /* in the common directory */
	const char *what;
} belongings[] = {
	{ "index", "the index" },
	{ "logs", "reflogs" },
	{ "logs/refs/stash", "all stashes but the newest" },
	{ "worktrees", "linked work trees" },
	{ "modules", "submodule repositories" },
	{ "hooks", "hooks" },
	{ "info/grafts", "grafts" },
	{ "info/attributes", "info/attributes" },
	{ "lfs", "LFS objects" },
	{ "MERGE_HEAD", "a merge in progress" },
};

/* A directory counts only if it holds more than git's templates put there. */
static int holds_anything(bool *out, const char *path, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = path_is_directory(path) ? dir_list(&names, path, err) : 0;

	*out = path_is_file(path);
	for (size_t i = 0; i < names.count; i++)
		*out = *out || !string_ends_with(names.items[i], ".sample");
	string_list_release(&names);
	return rc;
}

/* The rest is what any `git init` writes. */
static bool has_own_settings(const struct config *config)
{
	for (size_t i = 0; i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];

		if (entry->scope == CONFIG_LOCAL && !string_starts_with(entry->key, "core.") &&
		    !string_starts_with(entry->key, "extensions."))
			return true;
	}
	return false;
}

int report_left_behind(struct convert_report *report, const struct vcs_repo *source,
		       struct vcs_error *err)
{
	struct string_list *list = &report->left_behind;
	int rc = source->work_tree ? string_list_add(list, "the work tree", err) : 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(belongings); i++) {
		struct path path;
		bool held = false;

		rc = path_join(&path, source->common_dir, belongings[i].path, err);
		if (!rc)
			rc = holds_anything(&held, path.text, err);
		if (!rc && held)
			rc = string_list_add(list, belongings[i].what, err);
	}
	if (!rc && has_own_settings(source->config))
		rc = string_list_add(list, "config, and so remotes", err);
	return rc;
}

int report_unseen_objects(struct convert_report *report, const struct vcs_repo *source,
			  struct vcs_error *err)
{
	const struct string_list *missing = odb_missing_alternates(source->odb);
	struct string_list packs = { 0 };
	int rc = odb_list_unindexed_packs(&packs, source->odb, 0, err);

	for (size_t i = 0; !rc && i < packs.count; i++)
		rc = report_warn(
			report, err,
			"%s has no index, so its objects are not converted; `git index-pack` makes one",
			packs.items[i]);
	for (size_t i = 0; !rc && i < missing->count; i++)
		rc = report_warn(report, err, "the alternate %s is not there", missing->items[i]);
	string_list_release(&packs);
	return rc;
}
