#ifndef OBJECTS_CONVERT_STATE_MODES_H
#define OBJECTS_CONVERT_STATE_MODES_H

#include "lib/error.h"

/*
 * Gives all the state in @new_dir the permissions that it has in the common directory @old_dir.
 * What is not there, such as a new reftable, takes after HEAD or after that directory.
 */
MUST_CHECK int state_copy_modes(const char *new_dir, const char *old_dir, struct vcs_error *err);

#endif
