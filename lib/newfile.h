#ifndef LIB_NEWFILE_H
#define LIB_NEWFILE_H

/* A file that appears whole or not at all: write beside it, sync, rename, sync the directory. */

#include <sys/types.h>

#include "lib/lock.h"

/* Zero-initialise; newfile_release() is then safe at any point. */
struct newfile {
	char *path;   /* what is being written; NULL once committed or released */
	char *target; /* what a lock guards */
	struct locks lock;
	int fd;
	int claim_fd;	      /* if positive, holds the claim, even once @fd is closed */
	uint64_t size;	      /* bytes accepted so far */
	uint64_t sent_size;   /* of those, the ones the disk was told to start on */
	struct buffer queued; /* of those, the ones not yet written */
	bool skip_sync;	      /* set it where the caller syncs later, or git would not either */
	const struct sharing *sharing; /* set it for a file that others use */
};

/*
 * Creates "@dir/@prefix" plus a unique suffix, and claims it. @mode is subject to the umask. If
 * @prefix starts with "tmp" and the file is to be synced, what killed processes left in @dir goes.
 */
MUST_CHECK int newfile_create(struct newfile *file, const char *dir, const char *prefix,
			      mode_t mode, struct vcs_error *err);
/*
 * Locks @target and starts its replacement, with the same permissions. VCS_ELOCKED if the lock is
 * held for longer than @file->lock.wait_ms.
 */
MUST_CHECK int newfile_lock(struct newfile *file, const char *target, struct vcs_error *err);
/* The same for a caller that holds the lock. */
MUST_CHECK int newfile_draft(struct newfile *file, const char *target, struct vcs_error *err);

/* Small writes are gathered. */
MUST_CHECK int newfile_write(struct newfile *file, const void *data, size_t size,
			     struct vcs_error *err);
/* Writes what is gathered, so that @file->fd and @file->path show everything. */
MUST_CHECK int newfile_flush(struct newfile *file, struct vcs_error *err);
/* Flushes, syncs and closes, but keeps the temporary name or the lock. */
MUST_CHECK int newfile_close(struct newfile *file, struct vcs_error *err);
/* Closes and publishes it as @target; NULL means the file that the lock guards. */
MUST_CHECK int newfile_commit(struct newfile *file, const char *target, struct vcs_error *err);
/* Removes the file unless it was committed. */
void newfile_release(struct newfile *file);

/* Removes the file that the lock guards, instead of replacing it. */
MUST_CHECK int newfile_commit_removal(struct newfile *file, struct vcs_error *err);

/* Creates or replaces @path with @contents, under its lock. */
MUST_CHECK int file_replace(const char *path, struct span contents, struct vcs_error *err);
MUST_CHECK int file_replace_shared(const char *path, struct span contents,
				   const struct sharing *sharing, struct vcs_error *err);
/* The same for a caller that holds the lock. */
MUST_CHECK int file_replace_locked(const char *path, struct span contents,
				   const struct sharing *sharing, struct vcs_error *err);

/* Unpredictable bytes for temporary names and hash seeds. */
uint64_t random_u64(void);

#endif
