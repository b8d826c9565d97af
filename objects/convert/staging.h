#ifndef OBJECTS_CONVERT_STAGING_H
#define OBJECTS_CONVERT_STAGING_H

/*
 * Where a new repository is put together, so that its destination appears whole or not at all.
 * The name is fixed, so a later run clears what a killed one left; a lock tells the two apart.
 */

#include "lib/file.h"
#include "lib/lock.h"

/* Zero-initialise. */
struct staging {
	struct path destination; /* absolute */
	struct path dir;
	struct path existing; /* the nearest directory that is there already */
	bool inside;	      /* the destination cannot be replaced, so it is filled instead */
	struct dir_lock lock;
};

/* Looks at @destination and writes nothing. *@vacant is false if it holds anything. */
MUST_CHECK int staging_plan(bool *vacant, struct staging *staging, const char *destination,
			    struct vcs_error *err);
/* Fails early where staging_open() would fail for want of permission. */
MUST_CHECK int staging_check_writable(const struct staging *staging, struct vcs_error *err);
/* Makes @staging->dir an empty directory of our own. */
MUST_CHECK int staging_open(struct staging *staging, struct vcs_error *err);
/* Gives all that has been written the modes and the owner that @sharing asks for. */
MUST_CHECK int staging_share(const struct staging *staging, struct sharing sharing,
			     struct vcs_error *err);
/* Its contents must be synced already. */
MUST_CHECK int staging_publish(struct staging *staging, struct vcs_error *err);
/* Removes the empty directory that a run leaves if it is killed just after publishing. */
void staging_tidy(const struct staging *staging);
/* Removes whatever was not published. */
void staging_release(struct staging *staging);

#endif
