#ifndef OBJECTS_REPO_REFS_LOCKS_H
#define OBJECTS_REPO_REFS_LOCKS_H

/*
 * git's "NAME.lock" files, any number of them, such that a killed process blocks no later one.
 * Ours are symbolic links to a mark, made only while holding a flock() on the refs directory:
 * whoever holds that flock and meets the mark knows that its maker is dead.
 */

#include "lib/file.h"

struct ref_locks {
	int guard_fd;	/* -1 where there is no flock(); locks are then plain files */
	char mark[320]; /* names the host, since a flock() may not reach others */
	struct string_list held;
};

void ref_locks_begin(struct ref_locks *locks, const char *common_dir);
/* Makes the directories on the way, unsynced. Waits briefly, then gives VCS_ELOCKED. */
MUST_CHECK int ref_locks_take(struct ref_locks *locks, const char *path, struct vcs_error *err);
/* Removes the lock on "@dir/@name" if a killed process of ours left it. */
void ref_locks_clear_abandoned(const struct ref_locks *locks, const char *dir, const char *name);
/* Removes the lock files; ref_locks_end() then lets other processes of ours in. */
void ref_locks_drop(struct ref_locks *locks);
void ref_locks_end(struct ref_locks *locks);

/* Creates or replaces @path, whose lock is held. The file and its directory are synced. */
MUST_CHECK int locked_file_write(const char *path, struct span contents, struct vcs_error *err);
/* Makes the directories that lead to @path, unsynced. VCS_ECONFLICT if a file is in the way. */
MUST_CHECK int make_parents(const char *path, struct vcs_error *err);

#endif
