#include "objects/convert/inplace/parts.h"

#include <sys/stat.h>

#include "objects/convert/state/state.h"

/* Whether @path, whose last component is @name, is wanted. */
typedef bool entry_filter(const char *path, const char *name);

static bool is_anything(const char *path, const char *name)
{
	(void)path;
	(void)name;
	return true;
}

static bool is_loose_storage(const char *path, const char *name)
{
	uint8_t byte;

	(void)path;
	return (strlen(name) == 2 && hex_decode(&byte, name, 1)) ||
	       !strcmp(name, "loose-object-idx") || !strcmp(name, "object-map");
}

static bool is_pack_storage(const char *path, const char *name)
{
	static const char *const suffixes[] = { ".bitmap", ".idx",	".keep", ".mtimes",
						".pack",   ".promisor", ".rev" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (string_ends_with(path, suffixes[i]))
			return true;
	return string_starts_with(name, "multi-pack-index");
}

static bool is_store_info(const char *path, const char *name)
{
	(void)path;
	return !strcmp(name, "alternates") || !strcmp(name, "http-alternates") ||
	       !strcmp(name, "packs") || !strcmp(name, "commit-graph") ||
	       !strcmp(name, "commit-graphs");
}

static bool is_own_data(const char *path, const char *name)
{
	(void)name;
	return strcmp(path, WORK_DIR) != 0 && strcmp(path, BACKUPS_DIR) != 0 &&
	       strcmp(path, DISCARDED_DIR) != 0 && strcmp(path, JOURNAL_FILE) != 0;
}

static int add_entries(struct string_list *out, const char *dir, const char *folder,
		       entry_filter *wanted, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path path;
	int rc = path_join(&path, dir, folder, err);

	if (!rc)
		rc = dir_list_optional(&names, path.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		rc = path_join(&path, folder, names.items[i], err);
		if (!rc && wanted(path.text, names.items[i]))
			rc = string_list_add(out, path.text, err);
	}
	string_list_release(&names);
	return rc;
}

int parts_list(struct string_list *out, const char *dir, struct vcs_error *err)
{
	static const struct {
		const char *name;
		entry_filter *wanted;
	} folders[] = {
		{ "objects", is_loose_storage },
		{ "objects/info", is_store_info },
		{ "objects/pack", is_pack_storage },
		{ "vcs", is_own_data },
	};
	struct string_list state = { 0 };
	int rc = state_list_paths(&state, dir, err);

	for (size_t i = 0; !rc && i < state.count; i++)
		rc = !strcmp(state.items[i], "refs") ?
			     add_entries(out, dir, "refs", is_anything, err) :
			     string_list_add(out, state.items[i], err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(folders); i++)
		rc = add_entries(out, dir, folders[i].name, folders[i].wanted, err);
	string_list_release(&state);
	return rc;
}

bool part_is_head(const char *part)
{
	return !strcmp(part, "HEAD") ||
	       (string_starts_with(part, "worktrees/") && string_ends_with(part, "/HEAD"));
}

int paths_add_descendants(struct string_list *paths, const char *dir, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < paths->count; i++) {
		struct path path;
		struct stat info;

		rc = path_join(&path, dir, paths->items[i], err);
		if (!rc && !lstat(path.text, &info) && S_ISDIR(info.st_mode))
			rc = add_entries(paths, dir, paths->items[i], is_anything, err);
	}
	return rc;
}
