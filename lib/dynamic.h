#ifndef LIB_DYNAMIC_H
#define LIB_DYNAMIC_H

/* Shared libraries loaded on demand, so that they are optional and cost nothing at start-up. */

#include "lib/error.h"

/* The library stays loaded until the process ends. Fails with VCS_ENOTFOUND. */
MUST_CHECK int dynamic_open(void **library, const char *soname, struct vcs_error *err);

/* Stores the address of @name in the function pointer at @out. Fails with VCS_ENOTFOUND. */
MUST_CHECK int dynamic_function(void *out, void *library, const char *name, struct vcs_error *err);

#endif
