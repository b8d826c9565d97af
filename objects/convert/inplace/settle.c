/* The end of a swap, whether it went well, failed or was interrupted. */

#include "objects/convert/inplace/repo_set.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/move.h"
#include "lib/owner.h"
#include "objects/convert/inplace/settings.h"

static int take_guard_back(const struct repo_set *repos, const struct member *member,
			   struct vcs_error *err)
{
	struct path saved, config;
	bool guarded;
	int rc = settings_find_guard(&guarded, member->dir, member->name, err);

	if (rc || !guarded)
		return rc;
	rc = path_format(&saved, err, "%s/" OUTGOING_DIR "/%s/config", repos->dir, member->name);
	if (!rc)
		rc = path_join(&config, member->dir, "config", err);
	return rc ? rc : file_rename(saved.text, config.text, err);
}

/* The top one speaks for all, so it comes last. A sync that fails keeps none from use. */
static int take_guards_back(const struct repo_set *repos, struct vcs_error *err)
{
	struct vcs_error cause = { 0 };
	int rc = 0, unsynced = 0;

	for (size_t i = 0; !rc && i < repos->count; i++) {
		rc = take_guard_back(repos, &repos->members[i], err);
		if (!rc && !unsynced)
			unsynced = dir_sync(repos->members[i].dir, &cause);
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
		remove_if_empty(repos->members[i].dir, "vcs");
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
	struct path from, to, transit;
	unsigned number;
	int rc = path_join(&from, repos->dir, OUTGOING_DIR, err);

	if (!rc)
		rc = path_join(&transit, repos->dir, WORK_DIR "/transit", err);
	if (rc || !(path_exists(from.text) || path_exists(transit.text)))
		return rc;
	rc = repo_set_make_dir(repos, DISCARDED_DIR, err);
	if (!rc)
		rc = repo_set_last_number(&number, repos, DISCARDED_DIR, err);
	if (!rc)
		rc = path_format(&to, err, "%s/" DISCARDED_DIR "/%u", repos->dir, number + 1);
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

/* After the failure @rc of a replay, which @err describes and which stays the one to report. */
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
 * The top one gets its guard first and its new config last, so it speaks for all. Whether the
 * journal is done goes by that config rather than by the guard, which someone may have edited.
 */
int repo_set_settle(struct repo_set *repos, struct vcs_error *err)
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
