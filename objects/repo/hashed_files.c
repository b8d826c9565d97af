#include "objects/repo/hashed_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "objects/repo/refs/name.h"
#include "objects/repo/tool_files.h"
#include "objects/repo/work_trees.h"

/* Each list ends with NULL. Only the common directory has the `shared_` ones. */
static const char *const own_id_files[] = { "sequencer/abort-safety", "sequencer/head",
					    SEQUENCER_TODO, NULL };
static const char *const shared_id_files[] = { GRAFTS, NULL };
static const char *const own_stores[] = { "HEAD",     "index",	      "logs",	    "refs",
					  "reftable", RERERE_PENDING, "gitk.cache", NULL };
static const char *const shared_stores[] = { "packed-refs", "shallow", REF_LIST, NULL };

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

/* Draft messages such as MERGE_MSG are named like refs, and may begin with an id. */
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

int hashed_files_list_text(struct string_list *out, const char *common_dir, const char *prefix,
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

int hashed_files_list_rerere(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir, path;
	int rc = path_join(&dir, common_dir, RERERE_CACHE, err);

	if (!rc && path_is_real_directory(dir.text))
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
	return rc ? rc : hashed_files_list_text(out, common_dir, prefix, err);
}

/* All but the objects and tables. None lies inside another. */
static int list_state(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	int rc = work_tree_prefixes(&prefixes, common_dir, err);

	for (size_t i = 0; !rc && i < prefixes.count; i++)
		rc = list_work_tree(out, common_dir, prefixes.items[i], err);
	string_list_release(&prefixes);
	if (!rc)
		rc = hashed_files_list_rerere(out, common_dir, err);
	if (!rc)
		rc = tool_files_list(out, common_dir, err);
	return rc ? rc : add_existing(out, common_dir, "", shared_stores, err);
}

static bool is_loose_storage(const char *name)
{
	uint8_t byte;

	return (strlen(name) == 2 && hex_decode(&byte, name, 1)) ||
	       !strcmp(name, "loose-object-idx") || !strcmp(name, "object-map");
}

static bool is_pack_storage(const char *name)
{
	static const char *const suffixes[] = { ".bitmap", ".idx",	".keep", ".mtimes",
						".pack",   ".promisor", ".rev" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (string_ends_with(name, suffixes[i]))
			return true;
	return string_starts_with(name, "multi-pack-index");
}

static bool is_store_info(const char *name)
{
	return !strcmp(name, "alternates") || !strcmp(name, "http-alternates") ||
	       !strcmp(name, "packs") || !strcmp(name, "commit-graph") ||
	       !strcmp(name, "commit-graphs");
}

static bool is_own_data(const char *name)
{
	static const char *const others[] = { WORK_DIR, BACKUPS_DIR, DISCARDED_DIR, LINKS_DIR,
					      JOURNAL_FILE };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(name, others[i] + strlen("vcs/")))
			return false;
	return true;
}

int hashed_files_list(struct string_list *out, const char *dir, struct vcs_error *err)
{
	static const struct {
		const char *name;
		name_filter *wanted;
	} folders[] = {
		{ "objects", is_loose_storage },
		{ "objects/info", is_store_info },
		{ "objects/pack", is_pack_storage },
		{ "vcs", is_own_data },
	};
	struct string_list state = { 0 };
	int rc = list_state(&state, dir, err);

	for (size_t i = 0; !rc && i < state.count; i++)
		rc = !strcmp(state.items[i], "refs") ?
			     dir_add_entries(out, dir, "refs", NULL, err) :
			     string_list_add(out, state.items[i], err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(folders); i++)
		rc = dir_add_entries(out, dir, folders[i].name, folders[i].wanted, err);
	string_list_release(&state);
	return rc;
}

bool path_is_head(const char *path)
{
	return !strcmp(path, "HEAD") ||
	       (string_starts_with(path, "worktrees/") && string_ends_with(path, "/HEAD"));
}
