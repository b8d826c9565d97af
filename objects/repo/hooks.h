#ifndef OBJECTS_REPO_HOOKS_H
#define OBJECTS_REPO_HOOKS_H

/*
 * git's hooks for an event: the commands that hook.NAME.event lists, then the executable file in
 * core.hooksPath, or else in "hooks".
 */

#include "objects/repo/repo.h"

#define HOOK_MAX_ARGS 3
#define HOOK_MAX_ENV 5

struct process;

/*
 * A server, which gives hooks their variables and takes their output. They start in the git
 * directory, where a relative core.hooksPath then starts too.
 */
struct hook_host {
	const char *redirection; /* shell commands, each ending in "; " */
	/* As process_run(). @process has no variables yet. */
	int (*run)(int *status, void *context, const struct process *process,
		   struct vcs_error *err);
	void *context;
};

struct hook {
	const char *name;		 /* of the event */
	const char *args[HOOK_MAX_ARGS]; /* those that are not NULL */
	const char *env[HOOK_MAX_ENV];	 /* likewise, as "NAME=VALUE" */
	struct span input;
	const struct string_list *more_args; /* may be NULL */
	const struct hook_host *host;	     /* may be NULL; with one, @env is not used */
};

/*
 * Fails with VCS_EUNSUPPORTED if there is such a hook but the repository is not trusted. Ask
 * before doing the work that a hook is to follow.
 */
MUST_CHECK int hook_exists(bool *out, const struct vcs_repo *repo, const char *name,
			   struct vcs_error *err);
/* The same for hooks that @host, which may be NULL, is to run. */
MUST_CHECK int hook_exists_for(bool *out, const struct vcs_repo *repo, const char *name,
			       const struct hook_host *host, struct vcs_error *err);
/*
 * Without a host, runs each at the top of the work tree and with its output on standard error.
 * Fails as hook_exists() does, and with VCS_ECONFLICT if any exits with another status than 0.
 */
MUST_CHECK int hook_run(const struct vcs_repo *repo, const struct hook *hook,
			struct vcs_error *err);
/* For an event whose hooks cannot change the outcome. */
void hook_notify(const struct vcs_repo *repo, const struct hook *hook);

#endif
