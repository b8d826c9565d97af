#include "objects/repo/tool_files.h"

static const char *const caches[] = {
	"annex/index",	   /* of the branch git-annex */
	"annex/index.lck", /* no lock, but the commit that the index was read from */
	"annex/viewindex",
	"annex/cidsdb", /* what imports have seen, and the tree that this was read from */
	"svn/.caches",	/* of svn:mergeinfo */
};

/* git-svn has a directory for each ref. No part of a ref's name starts with a dot. */
static bool is_svn_map(const char *path)
{
	return string_starts_with(strrchr(path, '/'), "/.rev_map.");
}

static bool is_svn_map_or_index(const char *path)
{
	return is_svn_map(path) || string_ends_with(path, "/index");
}

static int list_svn_files(struct string_list *out, const char *common_dir, name_filter *wanted,
			  struct vcs_error *err)
{
	struct string_list all = { 0 };
	struct path path;
	int rc = path_join(&path, common_dir, "svn", err);

	if (rc || !path_is_directory(path.text))
		return rc;
	rc = dir_add_entries(&all, common_dir, "svn", NULL, err);
	if (!rc)
		rc = paths_add_descendants(&all, common_dir, err);
	for (size_t i = 0; !rc && i < all.count; i++) {
		if (!wanted(all.items[i]) || string_starts_with(all.items[i], "svn/.caches/"))
			continue;
		rc = path_join(&path, common_dir, all.items[i], err);
		if (!rc && path_is_file(path.text))
			rc = string_list_add(out, all.items[i], err);
	}
	string_list_release(&all);
	return rc;
}

int tool_files_list(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	int rc = list_svn_files(out, common_dir, is_svn_map_or_index, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(caches); i++)
		if (dir_has(common_dir, caches[i]))
			rc = string_list_add(out, caches[i], err);
	return rc;
}

int tool_files_list_svn_maps(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	return list_svn_files(out, common_dir, is_svn_map, err);
}
