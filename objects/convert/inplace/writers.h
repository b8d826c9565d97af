#ifndef OBJECTS_CONVERT_INPLACE_WRITERS_H
#define OBJECTS_CONVERT_INPLACE_WRITERS_H

/*
 * Signs of a git that holds no lock now but may write later, under the hash that it read when it
 * started. Both checks fail with VCS_ELOCKED.
 */

#include "lib/file.h"

/* Whether @name, in an objects directory, is where git keeps a push until it is accepted. */
bool is_quarantine(const char *name);

/* Looks for quarantines and temporary packs. */
MUST_CHECK int writers_check_files(const char *common_dir, struct vcs_error *err);
/* Looks for git processes in the repository or its work trees, other than those that started us. */
MUST_CHECK int writers_check_processes(const char *common_dir, struct vcs_error *err);

#endif
