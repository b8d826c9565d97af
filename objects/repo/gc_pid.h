#ifndef OBJECTS_REPO_GC_PID_H
#define OBJECTS_REPO_GC_PID_H

/* The file by which a gc, git's or ours, tells that it runs. */

#include "objects/repo/repo.h"

/* Whether there is a recent gc.pid at all. Its process may be in another container. */
bool gc_may_be_running(const char *common_dir);
/* VCS_ELOCKED if gc.pid names a process that may be alive. */
MUST_CHECK int gc_check_not_running(const char *common_dir, struct vcs_error *err);
/* Checks that, and names this process in it. */
MUST_CHECK int gc_pid_take(const struct vcs_repo *repo, struct vcs_error *err);
void gc_pid_drop(const struct vcs_repo *repo);

#endif
