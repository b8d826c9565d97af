#ifndef OBJECTS_CONVERT_PRESERVE_CHOICE_H
#define OBJECTS_CONVERT_PRESERVE_CHOICE_H

/* Which files of a repository come along. Names are relative to its common directory. */

#include "lib/file.h"

/*
 * Fills @out, parents first; "config" is not among them. @left_behind, which may be NULL, gets
 * what a user would miss and every copy's report does not tell of already.
 */
MUST_CHECK int preserve_choose(struct string_list *out, struct string_list *left_behind,
			       const char *common_dir, struct vcs_error *err);
/* Whether @name lies in a store whose files are named by their contents, and so never change. */
bool is_large_file_storage(const char *name);
/* Whether @name is a store of large files, lies in one or leads to one. */
bool is_for_large_files(const char *name);
/* As lstat(), but follows the links that a copy must not share with its source. */
MUST_CHECK int preserve_stat(struct stat *out, const char *common_dir, const char *name,
			     struct vcs_error *err);

#endif
