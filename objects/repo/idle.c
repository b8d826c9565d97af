#include "objects/repo/idle.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"
#include "lib/lock.h"
#include "lib/running.h"
#include "lib/system/system.h"
#include "objects/repo/gc_pid.h"
#include "objects/repo/hashed_files.h"
#include "objects/repo/locate.h"
#include "objects/repo/refs/refs.h"
#include "objects/repo/work_trees.h"

/* Interrupted fetches leave temporary packs behind, and git keeps those for two weeks. */
#define STALE_PACK_SECONDS ((time_t)24 * 60 * 60)
/* A prompt's `git status`, or the maintenance that follows a commit, is soon over. */
#define PROCESS_ATTEMPTS 10
#define PROCESS_PAUSE_NANOSECONDS 30000000
#define SHOWN_COMMAND_SIZE 80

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
 * git can finish a notes merge only on the tip where it began, and re-keying moves that tip.
 * NOTES_MERGE_PARTIAL may be in a reftable, so the repository is opened. If a guard prevents that,
 * the fingerprint shows a merge that has begun since.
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

bool is_quarantine(const char *name)
{
	/* The second is its name before git 2.35. */
	return string_starts_with(name, "tmp_objdir-") || string_starts_with(name, "incoming-");
}

/* A hook may keep a push waiting for any time, so age proves nothing here. */
static int check_quarantine(const char *path, const char *name, struct vcs_error *err)
{
	if (!is_quarantine(name))
		return 0;
	return error_set(
		err, VCS_ELOCKED,
		"git is receiving objects in %s; wait for it. If no git runs there, on any host, a push was cut off: move that directory out of the repository",
		path);
}

/* One of ours, whose writer is known to be dead. */
static bool is_abandoned(const char *path, const char *name)
{
	int fd = strstr(name, claim_mark().text) ? claim_abandoned(path) : -1;

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static int check_temporary_pack(const char *path, const char *name, struct vcs_error *err)
{
	struct stat info;

	if (!(string_starts_with(name, "tmp_") || string_starts_with(name, ".tmp-")) ||
	    is_abandoned(path, name) || lstat(path, &info) ||
	    info.st_mtime < time(NULL) - STALE_PACK_SECONDS)
		return 0;
	return error_set(
		err, VCS_ELOCKED,
		"a pack is being written as %s; wait for it. If no git or vcs runs there, on any host, it was cut off: move the files tmp_* and .tmp-* in that directory out of the repository",
		path);
}

typedef int entry_check(const char *path, const char *name, struct vcs_error *err);

static int check_entries(const char *common_dir, const char *folder, entry_check *check,
			 struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir, path;
	int rc = path_join(&dir, common_dir, folder, err);

	if (!rc)
		rc = dir_list_optional(&names, dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		rc = path_join(&path, dir.text, names.items[i], err);
		if (!rc)
			rc = check(path.text, names.items[i], err);
	}
	string_list_release(&names);
	return rc;
}

static int check_incoming_objects(const char *common_dir, struct vcs_error *err)
{
	int rc = check_entries(common_dir, "objects", check_quarantine, err);

	return rc ? rc : check_entries(common_dir, "objects/pack", check_temporary_pack, err);
}

/* Whether @path, seen from @process, is in the repository or is the top of a work tree of it. */
static bool leads_to(const char *common_dir, const struct running_process *process,
		     struct span path)
{
	struct path typed, joined, real;
	struct repo_location at;

	if (path_format(&typed, NULL, "%.*s", SPAN_ARG(path)) ||
	    path_join(&joined, process->current_dir.text, typed.text, NULL) ||
	    path_resolve(&real, joined.text, NULL))
		return false;
	return path_within(real.text, common_dir) ||
	       (!repo_locate_at(&at, real.text, NULL) && !strcmp(at.common_dir.text, common_dir));
}

/* git moves to the top of the work tree, unless it is told where the repository is. */
static bool works_in(const char *common_dir, const struct running_process *process)
{
	bool found = leads_to(common_dir, process, span_of_string(".")), is_value = false;
	struct span rest, word;

	for (rest = process->arguments; !found && cursor_take_until(&word, &rest, '\0');) {
		if (is_value || cursor_skip_prefix(&word, "--git-dir="))
			found = leads_to(common_dir, process, word);
		is_value = span_is(word, "--git-dir");
	}
	for (rest = process->environment; !found && cursor_take_until(&word, &rest, '\0');)
		if (cursor_skip_prefix(&word, "GIT_DIR="))
			found = leads_to(common_dir, process, word);
	return found;
}

static int check_process(void *common_dir, const struct running_process *process,
			 struct vcs_error *err)
{
	struct span words = process->arguments;
	char command[SHOWN_COMMAND_SIZE] = "";

	if (!works_in(common_dir, process))
		return 0;
	for (size_t i = 0; i + 1 < MIN_OF(words.size, sizeof(command)); i++)
		command[i] = (char)(words.data[i] ? words.data[i] : ' ');
	return error_set(err, VCS_ELOCKED,
			 "git is running in %s (process %" PRIu64
			 ", `%s`); wait for it or stop it, and try again",
			 (const char *)common_dir, process->pid, command);
}

int idle_check_processes(const char *common_dir, struct vcs_error *err)
{
	int rc = running_each("git", check_process, (void *)common_dir, err);

	for (unsigned attempt = 1; rc == VCS_ELOCKED && attempt < PROCESS_ATTEMPTS; attempt++) {
		nanosleep(&(struct timespec){ .tv_nsec = PROCESS_PAUSE_NANOSECONDS }, NULL);
		rc = running_each("git", check_process, (void *)common_dir, err);
	}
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
					   (uint64_t)stat_mtime(&info).tv_sec,
					   (uint64_t)stat_mtime(&info).tv_nsec };

		hash_update(hash, name, strlen(name) + 1);
		hash_update(hash, facts, sizeof(facts));
	}
	return rc;
}

int idle_check(struct repo_fingerprint *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list paths = { 0 };
	struct hash_state hash;
	int rc = check_folders(common_dir, err);

	if (!rc)
		rc = gc_check_not_running(common_dir, err);
	if (!rc)
		rc = check_incoming_objects(common_dir, err);
	/* Before the fingerprint, so that it shows what a process wrote just before it ended. */
	if (!rc)
		rc = idle_check_processes(common_dir, err);
	if (!rc)
		rc = hashed_files_list(&paths, common_dir, err);
	if (!rc)
		rc = paths_add_descendants(&paths, common_dir, err);
	hash_init(&hash, hash_sha256());
	for (size_t i = 0; !rc && i < paths.count; i++) {
		rc = check_not_a_lock(common_dir, paths.items[i], err);
		if (!rc)
			rc = absorb_file(&hash, common_dir, paths.items[i], err);
	}
	*out = (struct repo_fingerprint){ { 0 } };
	hash_final(out->digest, &hash);
	string_list_release(&paths);
	return rc;
}
