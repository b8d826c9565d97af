#ifndef OBJECTS_BRIDGE_VIEW_SERVED_ROOT_H
#define OBJECTS_BRIDGE_VIEW_SERVED_ROOT_H

/* Which repositories a server may open. */

#include "objects/repo/repo.h"

/* The repositories that a server offers to fetch from. All is borrowed. */
struct served_root {
	const char *dir;	/* NULL if there are none */
	const char *marker;	/* a file that each must have, or NULL */
	const char *switch_key; /* a setting that each may turn off, or NULL */
};

/* As repo_open(), if safe.directory allows. If @strict, @path is the git directory itself. */
MUST_CHECK int served_open(struct vcs_repo **out, const char *path, bool strict,
			   struct vcs_error *err);
/*
 * The same for a client's @path, which starts at @root. Whatever is missing, leads out of @root or
 * lacks the file @marker (if not NULL) is VCS_ENOTFOUND, with one message for all.
 */
MUST_CHECK int served_open_under(struct vcs_repo **out, const char *root, const char *path,
				 const char *marker, struct vcs_error *err);

#endif
