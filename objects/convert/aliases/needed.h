#ifndef OBJECTS_CONVERT_ALIASES_NEEDED_H
#define OBJECTS_CONVERT_ALIASES_NEEDED_H

#include "objects/convert/job.h"

/*
 * Makes the aliases without which git could do less in a work tree than before its conversion: for
 * the ids by which `git subtree` finds its merges, and those that only replace refs stand for.
 * @job has run, and the repository at @dir, which nobody sees yet, has its objects, table and refs.
 */
MUST_CHECK int aliases_write_needed(const struct job *job, const char *dir, struct vcs_error *err);

#endif
