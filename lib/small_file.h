#ifndef LIB_SMALL_FILE_H
#define LIB_SMALL_FILE_H

/* Writes and copies files that fit in memory. */

#include "lib/file.h"
#include "lib/newfile.h"

/* Creates or replaces "@dir/@name" and the directories above it, all synced. */
MUST_CHECK int file_put(const char *dir, const char *name, struct span contents,
			struct vcs_error *err);
/* The same, but fails if @contents ran out of memory. */
MUST_CHECK int file_put_buffer(const char *dir, const char *name, const struct buffer *contents,
			       struct vcs_error *err);
/*
 * Makes @to a copy of the text file or symbolic link @from, with its owner and mode, unless it is
 * one already. It is put together in @scratch_dir, and synced if the disk will.
 */
MUST_CHECK int copy_over(const char *from, const char *to, const char *scratch_dir,
			 struct vcs_error *err);
/* Commits the lock @file, dated @mtime. */
MUST_CHECK int commit_with_mtime(struct newfile *file, struct timespec mtime,
				 struct vcs_error *err);

#endif
