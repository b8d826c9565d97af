#ifndef LIB_DIR_TREE_H
#define LIB_DIR_TREE_H

/* Lists of what lies below a directory. The paths in them are relative to that @dir. */

#include "lib/file.h"

typedef bool name_filter(const char *name);

/* Appends "@folder/NAME" for each entry that is @wanted; NULL wants all. @folder may be missing. */
MUST_CHECK int dir_add_entries(struct string_list *out, const char *dir, const char *folder,
			       name_filter *wanted, struct vcs_error *err);
/* Appends all that lies below the entries of @paths, parents first. Follows no symbolic link. */
MUST_CHECK int paths_add_descendants(struct string_list *paths, const char *dir,
				     struct vcs_error *err);
/* Appends "@folder/N" for each entry that is a positive number, in rising order. */
MUST_CHECK int dir_add_numbered(struct string_list *out, const char *dir, const char *folder,
				struct vcs_error *err);
/* Applies @sharing to each path below @dir that is @wanted; NULL wants all. */
MUST_CHECK int dir_share_below(const char *dir, const struct sharing *sharing, name_filter *wanted,
			       struct vcs_error *err);

bool dir_has(const char *dir, const char *name);
/* False for a symbolic link to one. */
bool path_is_real_directory(const char *path);

#endif
