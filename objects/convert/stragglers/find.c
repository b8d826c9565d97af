/* Tells stragglers by the length of their ids, or by the hash that their header names. */

#include "objects/convert/stragglers/find.h"
#include "objects/convert/stragglers/rewrite.h"
#include "objects/repo/backups.h"
#include "objects/repo/hashed_files.h"
#include "objects/repo/idle.h"
#include "objects/repo/index/index.h"
#include "objects/repo/refs/reftable/table.h"
#include "objects/repo/work_trees.h"

#define HEX_DIGITS "0123456789abcdef"
#define NO_STRAGGLER STRAGGLER_KINDS
/* In a commit graph or multi-pack index, after the signature and the version. */
#define HASH_NUMBER_OFFSET 5

/* "ab/cdef..." or "pack/pack-abcdef....idx", within an objects directory. */
static bool is_named_by_id(const char *path, const struct vcs_hash *hash)
{
	const size_t digits = 2 * hash->digest_size;
	const char *dash = strrchr(path, '-');

	if (strspn(path, HEX_DIGITS) == 2 && path[2] == '/')
		return strspn(path + 3, HEX_DIGITS) == digits - 2 && !path[digits + 1];
	return dash && strspn(dash + 1, HEX_DIGITS) == digits && dash[digits + 1] == '.';
}

static bool is_cache_of(struct span file, const struct vcs_hash *hash)
{
	uint8_t number;

	if (!span_starts_with(file, "CGPH") && !span_starts_with(file, "MIDX"))
		return text_has_ids(file, hash); /* the list of a chain of them */
	return cursor_skip(&file, HASH_NUMBER_OFFSET) && cursor_take_byte(&number, &file) &&
	       number == (hash == hash_sha1() ? 1 : 2);
}

/* What a file of this name would be, if its contents are under @hash. */
static enum straggler_kind kind_by_name(const char *path, const struct vcs_hash *hash)
{
	static const char *const passed_over[] = { "vcs/",	   RERERE_CACHE, RERERE_PENDING,
						   "sharedindex.", "gitk.cache", "annex/",
						   "svn/" };
	const char *name = path_in_work_tree(path);

	if (string_ends_with(path, ".lock"))
		return NO_STRAGGLER;
	if (string_starts_with(path, "objects/")) {
		if (strstr(path, "/commit-graph") || strstr(path, "/multi-pack-index"))
			return STRAGGLER_CACHE;
		return is_named_by_id(path + strlen("objects/"), hash) ? STRAGGLER_OBJECTS :
									 NO_STRAGGLER;
	}
	for (size_t i = 0; i < ARRAY_SIZE(passed_over); i++)
		if (string_starts_with(name, passed_over[i]))
			return NO_STRAGGLER;
	if (string_starts_with(name, "reftable/"))
		return string_ends_with(name, ".ref") ? STRAGGLER_REFTABLE : NO_STRAGGLER;
	return strcmp(name, "index") != 0 ? STRAGGLER_TEXT : STRAGGLER_INDEX;
}

static int try_index(const char *path, const struct vcs_hash *hash)
{
	struct index index = { 0 };
	int rc = index_read(&index, path, hash, NULL);

	index_release(&index);
	return rc;
}

/* An unreadable file is no straggler but damage, which fsck reports. */
static int is_straggler(bool *out, enum straggler_kind kind, const char *path,
			const struct vcs_hash *own, const struct vcs_hash *old,
			struct vcs_error *err)
{
	struct span file = { 0 };
	struct reftable table;
	int fault = kind == STRAGGLER_INDEX ? try_index(path, own) : file_map(&file, path, NULL);

	if (kind == STRAGGLER_INDEX && fault && fault != VCS_ENOMEM) {
		fault = try_index(path, old);
		*out = !fault;
	} else if (fault || kind == STRAGGLER_INDEX) {
		*out = false;
	} else if (kind == STRAGGLER_REFTABLE) {
		*out = !reftable_parse(&table, file, path, old, NULL);
	} else {
		*out = kind == STRAGGLER_CACHE ? is_cache_of(file, old) : text_has_ids(file, old);
	}
	file_unmap(&file);
	return fault == VCS_ENOMEM ? error_no_memory(err) : 0;
}

static int add(struct stragglers *found, enum straggler_kind kind, const char *path,
	       struct vcs_error *err)
{
	found->count++;
	return string_list_add(&found->paths[kind], path, err);
}

static int find_in_files(struct stragglers *found, const struct vcs_repo *repo,
			 struct vcs_error *err)
{
	struct string_list files = { 0 };
	int rc = hashed_files_list(&files, repo->common_dir, err);

	if (!rc)
		rc = paths_add_descendants(&files, repo->common_dir, err);
	for (size_t i = 0; !rc && i < files.count; i++) {
		enum straggler_kind kind = kind_by_name(files.items[i], found->hash);
		bool is_one = kind == STRAGGLER_OBJECTS;
		struct path path;

		if (string_ends_with(files.items[i], ".lock"))
			rc = string_list_add(&found->locks, files.items[i], err);
		if (kind == NO_STRAGGLER)
			continue;
		rc = path_join(&path, repo->common_dir, files.items[i], err);
		if (!rc && !is_one)
			rc = is_straggler(&is_one, kind, path.text, repo->hash, found->hash, err);
		if (!rc && is_one)
			rc = add(found, kind, files.items[i], err);
	}
	string_list_release(&files);
	return rc;
}

static int look_into_quarantine(struct stragglers *found, const char *common_dir, const char *name,
				struct vcs_error *err)
{
	struct string_list paths = { 0 };
	bool is_one = false;
	int rc = string_list_add(&paths, name, err);

	if (!rc)
		rc = paths_add_descendants(&paths, common_dir, err);
	for (size_t i = 1; !rc && !is_one && i < paths.count; i++)
		is_one = is_named_by_id(paths.items[i] + strlen(name) + 1, found->hash);
	string_list_release(&paths);
	return is_one ? add(found, STRAGGLER_OBJECTS, name, err) : rc;
}

static int find_quarantines(struct stragglers *found, const char *common_dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_add_entries(&names, common_dir, "objects", is_quarantine, err);

	for (size_t i = 0; !rc && i < names.count; i++)
		rc = look_into_quarantine(found, common_dir, names.items[i], err);
	string_list_release(&names);
	return rc;
}

/* Where nothing was ever converted, an id of the wrong length is plain damage. */
static int was_converted(bool *out, const struct stragglers *found, const struct vcs_repo *repo,
			 struct vcs_error *err)
{
	struct map_set *maps = NULL;
	int fault = map_set_open(&maps, repo->common_dir, repo->hash, NULL);

	*out = found->backups.count || (!fault && map_set_find(maps, found->hash));
	map_set_free(maps);
	return fault == VCS_ENOMEM ? error_no_memory(err) : 0;
}

int stragglers_find(struct stragglers *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	bool converted = false;
	struct path pending;
	int rc = path_join(&pending, repo->common_dir, PENDING_DIR, err);

	/* Only git leaves stragglers, and it writes only these two hashes. */
	out->hash =
		repo->hash->digest_size == hash_sha1()->digest_size ? hash_sha256() : hash_sha1();
	out->pending = !rc && path_exists(pending.text);
	if (!rc)
		rc = list_backups(&out->backups, repo->common_dir, out->hash, err);
	if (!rc)
		rc = was_converted(&converted, out, repo, err);
	if (rc || !(converted || out->pending))
		return rc;
	rc = find_in_files(out, repo, err);
	return rc ? rc : find_quarantines(out, repo->common_dir, err);
}

void stragglers_release(struct stragglers *found)
{
	string_list_release(&found->backups);
	string_list_release(&found->locks);
	for (size_t kind = 0; kind < STRAGGLER_KINDS; kind++)
		string_list_release(&found->paths[kind]);
}

int stragglers_check(const struct vcs_repo *repo, struct vcs_error *err)
{
	struct stragglers found = { 0 };
	const char *example = PENDING_DIR;
	int rc = stragglers_find(&found, repo, err);

	for (size_t kind = 0; kind < STRAGGLER_KINDS; kind++)
		if (found.paths[kind].count)
			example = found.paths[kind].items[0];
	if (!rc && (found.count || found.pending))
		rc = error_set(
			err, VCS_ECONFLICT,
			"%s uses %s, but a git that started before it was converted has since written %s files, such as %s. "
			"They may hold accepted pushes or commits, so keep them: run `vcs convert --hash=%s --in-place` there to take them in",
			repo->common_dir, repo->hash->name, found.hash->name, example,
			repo->hash->name);
	stragglers_release(&found);
	return rc;
}

int list_backups(struct string_list *out, const char *common_dir, const struct vcs_hash *hash,
		 struct vcs_error *err)
{
	const char *end = strchr(common_dir, '\0');
	int rc = backups_find(out, common_dir, end, STRAGGLERS_DIR, hash, err);

	/* A submodule's are kept in the superproject that it was converted with. */
	for (const char *at = common_dir; !rc && at <= end; at++) {
		if (*at && !string_starts_with(at, "/modules/") &&
		    !string_starts_with(at, "/worktrees/"))
			continue;
		rc = backups_find(out, common_dir, at, BACKUPS_DIR, hash, err);
		if (!rc)
			rc = backups_find(out, common_dir, at, DISCARDED_DIR, hash, err);
	}
	return rc;
}
