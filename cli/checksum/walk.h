#ifndef CLI_CHECKSUM_WALK_H
#define CLI_CHECKSUM_WALK_H

#include "lib/text.h"

/*
 * Appends the paths of the regular files below @dir, in byte order. Follows no symbolic link below
 * @dir, and leaves out the file that is standard output. What cannot be read is reported, and
 * sets *@incomplete.
 */
MUST_CHECK int walk_add_files(struct string_list *out, bool *incomplete, const char *dir,
			      struct vcs_error *err);

#endif
