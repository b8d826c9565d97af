#ifndef OBJECTS_REPO_TEMPLATE_H
#define OBJECTS_REPO_TEMPLATE_H

#include "lib/file.h"

/* Copies what @git_dir lacks from the directory @template. As in git, dot files stay behind. */
MUST_CHECK int template_copy(const char *git_dir, const char *template,
			     const struct sharing *sharing, struct vcs_error *err);

#endif
