#ifndef OBJECTS_REPO_GITMODULES_H
#define OBJECTS_REPO_GITMODULES_H

#include "lib/text.h"

#define GITMODULES_MAX_SIZE (16 * MIB)

/* Adds the safe URLs in the @text of a .gitmodules that are new, up to any error of syntax. */
MUST_CHECK int gitmodules_add_urls(struct string_list *urls, struct span text,
				   struct vcs_error *err);

#endif
