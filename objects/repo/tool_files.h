#ifndef OBJECTS_REPO_TOOL_FILES_H
#define OBJECTS_REPO_TOOL_FILES_H

/* What git-annex and git-svn keep in a git directory that depends on its hash. */

#include "lib/dir_tree.h"

/* Appends git-svn's maps, and the caches that either tool rebuilds when they are gone. */
MUST_CHECK int tool_files_list(struct string_list *out, const char *common_dir,
			       struct vcs_error *err);
/* Appends the maps alone. */
MUST_CHECK int tool_files_list_svn_maps(struct string_list *out, const char *common_dir,
					struct vcs_error *err);

#endif
