#ifndef OBJECTS_REPO_MODULES_H
#define OBJECTS_REPO_MODULES_H

/* Finds the repositories of submodules. */

#include "lib/file.h"

/*
 * Appends the git directories under "modules" in @common_dir and in its work trees' directories:
 * nested and removed ones too, each before the repository that holds it. So too those that a
 * conversion in place has linked into LINKS_DIR; module_sites.h finds the rest.
 */
MUST_CHECK int modules_list(struct string_list *out, const char *common_dir, struct vcs_error *err);

#endif
