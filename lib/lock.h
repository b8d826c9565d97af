#ifndef LIB_LOCK_H
#define LIB_LOCK_H

/* Locks that a killed process cannot leave in the way of the next one. */

#include "lib/file.h"

#define LOCK_SUFFIX ".lock"
/* As long as git waits for packed-refs. */
#define LOCK_PATIENCE_MS 1000

/*
 * git's "NAME.lock" files, any number of them. Ours hold the mark of this host and are claimed
 * (see claim.h), so one that is marked and unclaimed has lost its holder. All those of a set are
 * links to one file, which spares descriptors. Set the first three fields and zero the rest.
 */
struct locks {
	const struct sharing *sharing;
	unsigned wait_ms;   /* for each that another process holds */
	const char *suffix; /* in place of LOCK_SUFFIX, as for the ".keep" of a pack */
	struct string_list held;
	struct numbers claims; /* descriptors */
};

/* Locks @target. VCS_ELOCKED if it is held; VCS_ENOTFOUND if its directory is not there. */
MUST_CHECK int locks_take(struct locks *locks, const char *target, struct vcs_error *err);
/* Gives them all up. @locks can be used again. */
void locks_release(struct locks *locks);

/* Where the holder of its lock writes what is to replace @target. git takes it for no ref. */
MUST_CHECK int lock_draft_path(struct path *out, const char *target, struct vcs_error *err);

/* Removes what a killed process of ours left of a lock on "@dir/@name". */
void lock_clear_abandoned(const char *dir, const char *name);
/* The same for every lock with @suffix in @dir itself. */
void lock_clear_abandoned_in(const char *dir, const char *suffix);

/* Keeps other runs of vcs from working on a directory. git knows nothing of it. Zero-initialise. */
struct dir_lock {
	bool held;
	int fd;
};

/* VCS_ELOCKED, saying that @rival is at work, if another holds it or has just moved @dir away. */
MUST_CHECK int dir_lock_take(struct dir_lock *lock, const char *dir, const char *rival,
			     struct vcs_error *err);
void dir_lock_release(struct dir_lock *lock);

#endif
