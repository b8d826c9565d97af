#ifndef OBJECTS_REPO_HOOKS_H
#define OBJECTS_REPO_HOOKS_H

/*
 * git's hooks for an event: the commands that hook.NAME.event lists, then the executable file in
 * core.hooksPath, or else in "hooks".
 */

#include "objects/repo/repo.h"

#define HOOK_MAX_ARGS 3
#define HOOK_MAX_ENV 5

struct hook {
	const char *name;		 /* of the event */
	const char *args[HOOK_MAX_ARGS]; /* those that are not NULL */
	const char *env[HOOK_MAX_ENV];	 /* likewise, as "NAME=VALUE" */
	struct span input;
};

/*
 * Fails with VCS_EUNSUPPORTED if there is such a hook but the repository is not trusted. Ask
 * before doing the work that a hook is to follow.
 */
MUST_CHECK int hook_exists(bool *out, const struct vcs_repo *repo, const char *name,
			   struct vcs_error *err);
/*
 * Runs each at the top of the work tree and with its output on standard error. Fails as
 * hook_exists() does, and with VCS_ECONFLICT if any exits with another status than 0.
 */
MUST_CHECK int hook_run(const struct vcs_repo *repo, const struct hook *hook,
			struct vcs_error *err);
/* For an event whose hooks cannot change the outcome. */
void hook_notify(const struct vcs_repo *repo, const struct hook *hook);

#endif
