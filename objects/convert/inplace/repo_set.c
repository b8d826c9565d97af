#include "objects/convert/inplace/repo_set.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/move.h"
#include "lib/owner.h"
#include "objects/convert/inplace/links.h"
#include "objects/convert/inplace/settings.h"
#include "objects/repo/locate.h"
#include "objects/repo/module_sites.h"
#include "objects/repo/modules.h"

#define RIVAL "another conversion"

int git_dir_lock(struct dir_lock *lock, const struct git_dir *git_dir, struct vcs_error *err)
{
	return strcmp(git_dir->name, ".") != 0 ? dir_lock_take(lock, git_dir->path, RIVAL, err) : 0;
}

/* @dir is a path through @top, except in a dry run. */
static int add_git_dir(struct repo_set *repos, const char *dir, const char *top,
		       struct vcs_error *err)
{
	struct git_dir *git_dir = &repos->git_dirs[repos->count++];
	const char *name = path_within(dir, top);
	struct dir_lock lock = { 0 };
	struct path resolved;
	int rc;

	git_dir->is_outside = !name || path_within(name, LINKS_DIR);
	rc = git_dir->is_outside ? path_resolve(&resolved, dir, err) : 0;
	if (rc)
		return rc;
	git_dir->name = strdup(!name ? dir : *name ? name : ".");
	git_dir->path = strdup(git_dir->is_outside ? resolved.text : dir);
	if (!git_dir->name || !git_dir->path)
		return error_no_memory(err);
	rc = git_dir_lock(&lock, git_dir, err);
	dir_lock_release(&lock);
	return rc;
}

static void release_git_dirs(struct repo_set *repos)
{
	for (size_t i = 0; i < repos->count; i++) {
		struct git_dir *git_dir = &repos->git_dirs[i];

		repo_free(git_dir->repo);
		buffer_release(&git_dir->old_config);
		buffer_release(&git_dir->new_config);
		string_list_release(&git_dir->extra_dirs);
		free(git_dir->name);
		free(git_dir->path);
	}
	free(repos->git_dirs);
	repos->git_dirs = NULL;
	repos->count = 0;
}

/* Makes the set of @dirs, to which it first adds the top one and all that this holds. */
static int list_git_dirs(struct repo_set *repos, struct string_list *dirs, struct vcs_error *err)
{
	int rc = modules_list(dirs, repos->dir, err);

	if (!rc)
		rc = string_list_add(dirs, repos->dir, err);
	if (rc)
		return rc;
	release_git_dirs(repos);
	repos->git_dirs = array_new(dirs->count, sizeof(*repos->git_dirs));
	rc = repos->git_dirs ? 0 : error_no_memory(err);
	for (size_t i = 0; !rc && i < dirs->count; i++)
		rc = add_git_dir(repos, dirs->items[i], repos->dir, err);
	return rc;
}

static int find_git_dirs(struct repo_set *repos, const char *path, struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	struct repo_location at;
	int rc = path ? repo_locate_at(&at, path, err) : repo_locate_around(&at, err);

	if (rc)
		return rc;
	repos->dir = strdup(at.common_dir.text);
	rc = repos->dir ? dir_lock_take(&repos->lock, repos->dir, RIVAL, err) :
			  error_no_memory(err);
	if (!rc)
		rc = list_git_dirs(repos, &dirs, err);
	string_list_release(&dirs);
	return rc;
}

static int find_guards(bool *top_is_guarded, const struct repo_set *repos, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < repos->count; i++)
		rc = settings_find_guard(top_is_guarded, repos->git_dirs[i].path,
					 repos->git_dirs[i].name, err);
	return rc;
}

int repo_set_add_outside(struct repo_set *repos, bool read_only, struct vcs_error *err)
{
	struct string_list outside = { 0 }, dirs = { 0 };
	bool guarded;
	int rc;

	if (!read_only)
		links_drop_unused(repos->dir);
	rc = modules_list_outside(&outside, repos->dir, err);
	if (!rc && outside.count && !read_only)
		rc = repo_set_make_dir(repos, LINKS_DIR, err);
	for (size_t i = outside.count; !rc && i--;) {
		const char *dir = outside.items[i];

		rc = read_only ? modules_list(&dirs, dir, err) : link_add(repos->dir, dir, err);
		if (!rc && read_only)
			rc = string_list_add(&dirs, dir, err);
	}
	/* Listed anew, they have the names by which a later run will know them. */
	if (!rc)
		rc = list_git_dirs(repos, &dirs, err);
	if (!rc)
		rc = find_guards(&guarded, repos, err);
	string_list_release(&outside);
	string_list_release(&dirs);
	return rc;
}

/* These send git to objects or an index that a swap of the git directory would leave behind. */
static int check_environment(bool discovering, struct vcs_error *err)
{
	static const struct {
		const char *name;
		bool always;
	} variables[] = {
		{ "GIT_QUARANTINE_PATH", true },
		{ "GIT_OBJECT_DIRECTORY", true },
		{ "GIT_ALTERNATE_OBJECT_DIRECTORIES", true },
		{ "GIT_INDEX_FILE", false },
		{ "GIT_GRAFT_FILE", false },
		{ "GIT_SHALLOW_FILE", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i].name);

		if (value && *value && (variables[i].always || discovering))
			return error_set(
				err, VCS_EUNSUPPORTED,
				"%s is set, and what it names cannot be replaced in place; unset it, or convert to a copy",
				variables[i].name);
	}
	return 0;
}

int repo_set_open(struct repo_set *repos, const char *path, bool read_only, struct vcs_error *err)
{
	bool guarded = false;
	int rc = check_environment(!path, err);

	if (!rc)
		rc = find_git_dirs(repos, path, err);
	if (!rc)
		rc = find_guards(&guarded, repos, err);
	if (!rc && read_only && guarded)
		rc = error_set(err, VCS_ELOCKED,
			       "a conversion of %s was interrupted; run it again without --dry-run",
			       repos->dir);
	if (rc || read_only)
		return rc;
	repos->tidies_links = true;
	rc = repo_set_finish_swap(repos, err);
	return rc ? rc : repo_set_drop_journal(repos, err);
}

void repo_set_release(struct repo_set *repos)
{
	if (repos->tidies_links)
		links_drop_unused(repos->dir);
	release_git_dirs(repos);
	free(repos->dir);
	dir_lock_release(&repos->lock);
	*repos = (struct repo_set){ 0 };
}

static int make_dir(const struct repo_set *repos, const char *name, struct vcs_error *err)
{
	const struct vcs_repo *repo = repo_set_top(repos)->repo;
	struct path path;
	int rc = path_join(&path, repos->dir, name, err);

	if (rc || path_is_directory(path.text))
		return rc;
	rc = dir_create(path.text, err);
	if (!rc)
		rc = owner_imitate(path.text, repos->dir, err);
	return rc || !repo ? rc : sharing_apply_path(&repo->sharing, path.text, err);
}

int repo_set_make_dir(const struct repo_set *repos, const char *path, struct vcs_error *err)
{
	int rc = make_dir(repos, "vcs", err);

	return rc ? rc : make_dir(repos, path, err);
}

int repo_set_last_number(unsigned *out, const struct repo_set *repos, const char *folder,
			 struct vcs_error *err)
{
	struct string_list kept = { 0 };
	int rc = dir_add_numbered(&kept, repos->dir, folder, err);

	*out = kept.count ?
		       (unsigned)strtoul(strrchr(kept.items[kept.count - 1], '/') + 1, NULL, 10) :
		       0;
	string_list_release(&kept);
	return rc;
}

int repo_set_next_kept(struct path *out, const struct repo_set *repos, const char *folder,
		       struct vcs_error *err)
{
	unsigned number;
	int rc = repo_set_make_dir(repos, folder, err);

	if (!rc)
		rc = repo_set_last_number(&number, repos, folder, err);
	return rc ? rc : path_format(out, err, "%s/%u", folder, number + 1);
}

int repo_set_report_kept(struct convert_report *report, const struct repo_set *repos,
			 const char *folder, struct vcs_error *err)
{
	unsigned number;
	int rc = repo_set_last_number(&number, repos, folder, err);

	if (rc || !number)
		return rc;
	report->backup = string_format("%s/%s/%u", repos->dir, folder, number);
	return report->backup ? path_tree_size(&report->backup_bytes, report->backup, err) :
				error_no_memory(err);
}

int repo_set_warn_of_other_hashes(struct convert_report *report, const struct repo_set *repos,
				  struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i + 1 < repos->count; i++) {
		const struct git_dir *git_dir = &repos->git_dirs[i];
		const struct vcs_hash *hash;

		/* It has gone with a work tree that an undo set aside. */
		if (!path_exists(git_dir->path))
			continue;
		rc = settings_hash(&hash, git_dir->path, err);
		if (!rc && hash != report->to)
			rc = report_warn(
				report, err,
				"the submodule %s uses %s; `vcs convert --hash=%s --in-place` there converts it",
				git_dir->path, hash->name, report->to->name);
	}
	return rc;
}

int git_dir_select(struct git_dir *git_dir, struct vcs_error *err)
{
	int rc = idle_check(&git_dir->fingerprint, git_dir->path, err);

	if (!rc)
		rc = settings_read(&git_dir->old_config, git_dir->path, err);
	if (!rc)
		rc = repo_open(&git_dir->repo, git_dir->path, err);
	if (!rc && git_dir->repo->refs_dir)
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"%s keeps its refs in %s, where they cannot be replaced in place; convert to a copy",
			git_dir->path, git_dir->repo->refs_dir);
	git_dir->selected = !rc;
	return rc;
}

int git_dir_path_in(struct path *out, const struct repo_set *repos, const struct git_dir *git_dir,
		    const char *tree, struct vcs_error *err)
{
	if (git_dir == repo_set_top(repos))
		return path_join(out, repos->dir, tree, err);
	return path_format(out, err, "%s/%s/%s", repos->dir, tree, git_dir->name);
}

static int take_guard_back(const struct repo_set *repos, const struct git_dir *git_dir,
			   struct vcs_error *err)
{
	struct path saved, config;
	bool guarded;
	int rc = settings_find_guard(&guarded, git_dir->path, git_dir->name, err);

	if (rc || !guarded)
		return rc;
	rc = path_format(&saved, err, "%s/" OUTGOING_DIR "/%s/config", repos->dir, git_dir->name);
	if (!rc)
		rc = path_join(&config, git_dir->path, "config", err);
	return rc ? rc : file_rename(saved.text, config.text, err);
}

/* The top one comes last, as the next run looks at its guard. A failed sync does not stop this. */
static int take_guards_back(const struct repo_set *repos, struct vcs_error *err)
{
	struct vcs_error cause = { 0 };
	int rc = 0, unsynced = 0;

	for (size_t i = 0; !rc && i < repos->count; i++) {
		rc = take_guard_back(repos, &repos->git_dirs[i], err);
		if (!rc && !unsynced)
			unsynced = dir_sync(repos->git_dirs[i].path, &cause);
	}
	return rc || !unsynced ? rc : error_set(err, unsynced, "%s", cause.message);
}

static void remove_if_empty(const char *dir, const char *name)
{
	struct path path;

	if (!path_join(&path, dir, name, NULL))
		(void)rmdir(path.text);
}

static void remove_empty_folders(const struct repo_set *repos)
{
	remove_if_empty(repos->dir, BACKUPS_DIR);
	remove_if_empty(repos->dir, DISCARDED_DIR);
	for (size_t i = 0; i < repos->count; i++)
		remove_if_empty(repos->git_dirs[i].path, "vcs");
}

static int remove_work_dir(const struct repo_set *repos, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, repos->dir, WORK_DIR, err);

	if (!rc && path_exists(path.text)) {
		rc = path_remove_tree(path.text, err);
		if (!rc)
			rc = dir_sync_parent(path.text, err);
	}
	remove_empty_folders(repos);
	return rc;
}

/* The journal of an undo by 0.1.0 leaves what it replaces in the work directory. */
static int keep_replaced(const struct repo_set *repos, struct vcs_error *err)
{
	struct path from, kept, to, transit;
	int rc = path_join(&from, repos->dir, OUTGOING_DIR, err);

	if (!rc)
		rc = path_join(&transit, repos->dir, WORK_DIR "/transit", err);
	if (rc || !(path_exists(from.text) || path_exists(transit.text)))
		return rc;
	rc = repo_set_next_kept(&kept, repos, DISCARDED_DIR, err);
	if (!rc)
		rc = path_join(&to, repos->dir, kept.text, err);
	if (!rc)
		rc = move_path(from.text, to.text, transit.text, err);
	return rc ? rc : dir_sync_parent(to.text, err);
}

static int mark_uncovered(const struct repo_set *repos, struct vcs_error *err)
{
	struct path mark, config;
	unsigned number;
	int fd, rc = repo_set_last_number(&number, repos, BACKUPS_DIR, err);

	if (rc || !number)
		return rc;
	rc = path_format(&mark, err, "%s/" BACKUPS_DIR "/%u/" UNCOVERED_FILE, repos->dir, number);
	if (rc)
		return rc;
	fd = open(mark.text, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
	if (fd < 0)
		return error_from_errno(err, "cannot create %s", mark.text);
	close(fd);
	rc = path_join(&config, repos->dir, "config", err);
	if (!rc)
		rc = owner_imitate(mark.text, config.text, err);
	return rc ? rc : dir_sync_parent(mark.text, err);
}

/*
 * Not synced, so that nothing can fail after it. A journal that a power cut brings back has no
 * step left, and making the next work directory syncs its removal.
 */
int repo_set_drop_journal(const struct repo_set *repos, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, repos->dir, JOURNAL_FILE, err);

	if (rc || !path_exists(path.text))
		return rc;
	if (repos->resumed == JOURNAL_UNDO)
		rc = mark_uncovered(repos, err);
	if (!rc && unlink(path.text))
		rc = error_from_errno(err, "cannot remove %s", path.text);
	return rc;
}

/* Rolls back after a replay has failed with @rc and @err, and returns that failure. */
static int roll_back(struct repo_set *repos, struct span journal, int rc, struct vcs_error *err)
{
	struct path path;
	int unsynced;

	if (journal_roll_back(journal, repos->dir, NULL) ||
	    path_join(&path, repos->dir, JOURNAL_FILE, NULL) || unlink(path.text))
		return rc;
	repos->resumed = JOURNAL_NONE;
	/* After a failed sync, the work directory is left for the next run. */
	unsynced = dir_sync_parent(path.text, NULL);
	if (take_guards_back(repos, NULL) || unsynced)
		return rc;
	(void)remove_work_dir(repos, NULL);
	repos->rolled_back = true;
	return error_wrap(err, rc, "%s is as it was before, since a step failed", repos->dir);
}

/*
 * The top one gets its guard first and its new config last, so it shows how far the swap got. The
 * journal is done once that config has left CONFIGS_DIR; the guard may have been edited by hand.
 */
int repo_set_finish_swap(struct repo_set *repos, struct vcs_error *err)
{
	struct buffer journal = { 0 };
	struct path last_config;
	bool guarded;
	int rc = settings_find_guard(&guarded, repos->dir, ".", err);

	if (!rc)
		rc = path_join(&last_config, repos->dir, CONFIGS_DIR "/config", err);
	if (!rc)
		rc = journal_read(&journal, &repos->resumed, repos->dir, err);
	if (!rc && repos->resumed && path_exists(last_config.text)) {
		rc = journal_replay(buffer_span(&journal), repos->dir, err);
		if (rc)
			rc = roll_back(repos, buffer_span(&journal), rc, err);
	} else if (!rc && repos->resumed && guarded) {
		rc = error_set(err, VCS_ECORRUPT,
			       "%s is missing, so the conversion cannot be finished",
			       last_config.text);
	} else if (!rc && guarded) {
		rc = take_guards_back(repos, err);
	}
	if (!rc && repos->resumed == JOURNAL_UNDO)
		rc = keep_replaced(repos, err);
	buffer_release(&journal);
	return rc ? rc : remove_work_dir(repos, err);
}
