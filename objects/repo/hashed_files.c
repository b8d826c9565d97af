#include "objects/repo/hashed_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "objects/convert/state/state.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/work_trees.h"

/* Each list ends with NULL. Only the common directory has the `shared_` ones. */
static const char *const own_id_files[] = { "sequencer/abort-safety", "sequencer/head",
					    SEQUENCER_TODO, NULL };
static const char *const shared_id_files[] = { GRAFTS, NULL };
static const char *const own_stores[] = { "HEAD",     "index",	      "logs", "refs",
					  "reftable", RERERE_PENDING, NULL };
static const char *const shared_stores[] = { "packed-refs", "shallow", REF_LIST, NULL };
static const char *const own_caches[] = { "gitk.cache", NULL };

static int add_existing(struct string_list *out, const char *common_dir, const char *prefix,
			const char *const *names, struct vcs_error *err)
{
	struct path path;
	int rc = 0;

	for (; !rc && *names; names++) {
		rc = path_format(&path, err, "%s/%s%s", common_dir, prefix, *names);
		if (!rc && path_exists(path.text))
			rc = string_list_adopt(out, string_format("%s%s", prefix, *names), err);
	}
	return rc;
}

/* Messages in the making are named like refs, and may well begin with an id. */
static bool may_be_pseudoref(const char *name)
{
	return refname_is_root(name) && strcmp(name, "HEAD") != 0 &&
	       strcmp(name, RERERE_PENDING) != 0 && !string_ends_with(name, "MSG") &&
	       !string_ends_with(name, "_DESCRIPTION");
}

static bool starts_with_id(struct span text)
{
	size_t digits = 0;

	while (digits < text.size && hex_digit_value(text.data[digits]) >= 0)
		digits++;
	return (digits == 2 * hash_sha1()->digest_size || digits == OID_MAX_HEX_SIZE) &&
	       (digits == text.size || text.data[digits] <= ' ');
}

static bool is_link(const char *path)
{
	struct stat info;

	return !lstat(path, &info) && S_ISLNK(info.st_mode);
}

/* A symbolic link is a symbolic ref of the old kind, and holds no id itself. */
static int holds_id(bool *out, const char *path, struct vcs_error *err)
{
	char start[OID_MAX_HEX_SIZE + 1];
	size_t got = 0;
	uint64_t size;
	int fd, rc;

	*out = false;
	if (!path_is_file(path) || is_link(path))
		return 0;
	rc = file_open(&fd, &size, path, err);
	if (rc)
		return rc;
	rc = fd_read(&got, fd, start, sizeof(start), path, err);
	close(fd);
	*out = !rc && starts_with_id(span_of(start, got));
	return rc;
}

static int list_own_dir(struct string_list *out, const char *common_dir, const char *prefix,
			struct vcs_error *err)
{
	struct path dir;
	int rc = work_tree_git_dir(&dir, common_dir, prefix, err);

	return rc ? rc : dir_list(out, dir.text, err);
}

int layout_id_files(struct string_list *out, const char *common_dir, const char *prefix,
		    struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = list_own_dir(&names, common_dir, prefix, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		bool is_pseudoref = false;
		struct path path;

		if (!may_be_pseudoref(names.items[i]))
			continue;
		rc = path_format(&path, err, "%s/%s%s", common_dir, prefix, names.items[i]);
		if (!rc)
			rc = holds_id(&is_pseudoref, path.text, err);
		if (is_pseudoref)
			rc = string_list_adopt(out, string_format("%s%s", prefix, names.items[i]),
					       err);
	}
	string_list_release(&names);
	if (!rc)
		rc = add_existing(out, common_dir, prefix, own_id_files, err);
	return rc || *prefix ? rc : add_existing(out, common_dir, "", shared_id_files, err);
}

int layout_resolutions(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir, path;
	int rc = path_join(&dir, common_dir, RERERE_CACHE, err);

	if (!rc && path_is_directory(dir.text) && !is_link(dir.text))
		rc = dir_list(&names, dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		const char *name = names.items[i];

		rc = path_join(&path, dir.text, name, err);
		if (!rc && starts_with_id(span_of_string(name)) && path_is_directory(path.text))
			rc = string_list_adopt(out, string_format(RERERE_CACHE "/%s", name), err);
	}
	string_list_release(&names);
	return rc;
}

static int list_work_tree(struct string_list *out, const char *common_dir, const char *prefix,
			  struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = list_own_dir(&names, common_dir, prefix, err);

	for (size_t i = 0; !rc && i < names.count; i++)
		if (string_starts_with(names.items[i], "sharedindex."))
			rc = string_list_adopt(out, string_format("%s%s", prefix, names.items[i]),
					       err);
	string_list_release(&names);
	if (!rc)
		rc = add_existing(out, common_dir, prefix, own_stores, err);
	if (!rc)
		rc = add_existing(out, common_dir, prefix, own_caches, err);
	return rc ? rc : layout_id_files(out, common_dir, prefix, err);
}

int state_list_paths(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	int rc = work_tree_prefixes(&prefixes, common_dir, err);

	for (size_t i = 0; !rc && i < prefixes.count; i++)
		rc = list_work_tree(out, common_dir, prefixes.items[i], err);
	string_list_release(&prefixes);
	if (!rc)
		rc = layout_resolutions(out, common_dir, err);
	return rc ? rc : add_existing(out, common_dir, "", shared_stores, err);
}
