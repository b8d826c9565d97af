#ifndef LIB_SHARING_H
#define LIB_SHARING_H

/*
 * What a writer owes to the other users and programs of a directory tree. Wherever one is asked
 * for, NULL means that the umask decides and nothing is checked.
 */

#include <stdbool.h>
#include <sys/types.h>

#include "lib/error.h"

struct sharing {
	mode_t mode;	/* read and write bits to add to those that the umask leaves */
	bool exact;	/* @mode replaces them instead */
	bool give_away; /* a new file goes to the owner of its directory, which takes root */
	/* If given, has the last word before a file is published. Any thread may call it. */
	int (*check)(const void *context, struct vcs_error *err);
	const void *context;
};

/* Gives the new file or directory @path, open as @fd, its mode and owner. */
MUST_CHECK int sharing_apply(const struct sharing *sharing, int fd, const char *path,
			     struct vcs_error *err);
/* The same for one that is not open. A symbolic link is left as it is. */
MUST_CHECK int sharing_apply_path(const struct sharing *sharing, const char *path,
				  struct vcs_error *err);

static inline MUST_CHECK int sharing_check(const struct sharing *sharing, struct vcs_error *err)
{
	return sharing && sharing->check ? sharing->check(sharing->context, err) : 0;
}

#endif
