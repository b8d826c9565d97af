#include "objects/repo/idle.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/lock.h"
#include "objects/convert/inplace/parts.h"
#include "objects/convert/inplace/writers.h"
#include "objects/repo/gc_pid.h"
#include "objects/repo/refs/refs.h"
#include "objects/repo/work_trees.h"

/* The first that exists names the operation. */
static const struct {
	const char *path;
	const char *what;
	const char *way_out;
} operations[] = {
	{ "rebase-apply/applying", "`git am`", "git am --abort" },
	{ "rebase-apply", "a rebase", "git rebase --abort" },
	{ "rebase-merge", "a rebase", "git rebase --abort" },
	{ "BISECT_START", "a bisect", "git bisect reset" },
	{ "BISECT_LOG", "a bisect", "git bisect reset" },
};

static int refuse_operation(const char *what, const char *git_dir, const char *way_out,
			    struct vcs_error *err)
{
	return error_set(err, VCS_ECONFLICT, "%s is in progress in %s; finish it, or run `%s`",
			 what, git_dir, way_out);
}

/*
 * git finishes one only onto the tip that it began on, which re-keying moves. Its mark may be in a
 * reftable. A guarded repository does not open, but then the fingerprint tells of a new one.
 */
static int check_notes_merge(const char *git_dir, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	struct ref partial = { 0 };
	struct path work_tree;
	int rc = path_join(&work_tree, git_dir, "NOTES_MERGE_WORKTREE", err);

	if (rc || !path_exists(work_tree.text))
		return rc;
	rc = repo_open(&repo, git_dir, NULL);
	if (!rc)
		rc = refs_read(&partial, repo, "NOTES_MERGE_PARTIAL", NULL);
	ref_release(&partial);
	repo_free(repo);
	if (!rc)
		return refuse_operation("a notes merge", git_dir, "git notes merge --abort", err);
	return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
}

static int check_operations(const char *git_dir, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(operations); i++) {
		struct path path;

		rc = path_join(&path, git_dir, operations[i].path, err);
		if (!rc && path_exists(path.text))
			rc = refuse_operation(operations[i].what, git_dir, operations[i].way_out,
					      err);
	}
	return rc ? rc : check_notes_merge(git_dir, err);
}

static int check_not_a_lock(const char *dir, const char *name, struct vcs_error *err)
{
	struct path lock, parent;
	int rc;

	if (!string_ends_with(name, ".lock"))
		return 0;
	rc = path_join(&lock, dir, name, err);
	if (!rc)
		rc = path_parent(&parent, lock.text, err);
	if (!rc && path_exists(lock.text))
		lock_clear_abandoned_in(parent.text, ".lock");
	if (rc || !path_exists(lock.text))
		return rc;
	return error_set(
		err, VCS_ELOCKED,
		"git holds the lock %s; wait for it, or remove the file if no git runs there, on any host",
		lock.text);
}

static int check_folder(const char *common_dir, const char *folder, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir;
	int rc = work_tree_git_dir(&dir, common_dir, folder, err);

	if (!rc)
		rc = check_operations(dir.text, err);
	if (!rc)
		rc = dir_list_optional(&names, dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		rc = check_not_a_lock(dir.text, names.items[i], err);
	string_list_release(&names);
	return rc;
}

static int check_folders(const char *common_dir, struct vcs_error *err)
{
	static const char *const stores[] = { "objects/", "objects/info/", "objects/pack/" };
	struct string_list folders = { 0 };
	int rc = work_tree_prefixes(&folders, common_dir, err);

	for (size_t i = 0; !rc && i < folders.count; i++)
		rc = check_folder(common_dir, folders.items[i], err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(stores); i++)
		rc = check_folder(common_dir, stores[i], err);
	string_list_release(&folders);
	return rc;
}

/* git replaces a file by renaming, or else appends to it, so the contents need not be read. */
static int absorb_file(struct hash_state *hash, const char *dir, const char *name,
		       struct vcs_error *err)
{
	struct path path;
	struct stat info;
	int rc = path_join(&path, dir, name, err);

	if (!rc && !lstat(path.text, &info) && !S_ISDIR(info.st_mode)) {
		const uint64_t facts[] = { info.st_ino, (uint64_t)info.st_size,
					   (uint64_t)info.st_mtim.tv_sec,
					   (uint64_t)info.st_mtim.tv_nsec };

		hash_update(hash, name, strlen(name) + 1);
		hash_update(hash, facts, sizeof(facts));
	}
	return rc;
}

int idle_check(struct fingerprint *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list paths = { 0 };
	struct hash_state hash;
	int rc = check_folders(common_dir, err);

	if (!rc)
		rc = gc_check_not_running(common_dir, err);
	if (!rc)
		rc = writers_check_files(common_dir, err);
	/* Before the fingerprint, so that it shows what a process wrote just before it ended. */
	if (!rc)
		rc = writers_check_processes(common_dir, err);
	if (!rc)
		rc = parts_list(&paths, common_dir, err);
	if (!rc)
		rc = paths_add_descendants(&paths, common_dir, err);
	hash_init(&hash, hash_sha256());
	for (size_t i = 0; !rc && i < paths.count; i++) {
		rc = check_not_a_lock(common_dir, paths.items[i], err);
		if (!rc)
			rc = absorb_file(&hash, common_dir, paths.items[i], err);
	}
	*out = (struct fingerprint){ { 0 } };
	hash_final(out->digest, &hash);
	string_list_release(&paths);
	return rc;
}
