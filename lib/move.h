#ifndef LIB_MOVE_H
#define LIB_MOVE_H

/* Moves a directory even where rename() will not: overlayfs refuses one from a lower layer. */

#include "lib/file.h"

/*
 * Renames @from to @to, or merges it into a directory that is there. If it has to go file by file,
 * they gather in @transit, and @to still appears whole. While @transit exists the move is
 * unfinished: the same call finishes it, and move_contents() from there takes it back.
 */
MUST_CHECK int move_path(const char *from, const char *to, const char *transit,
			 struct vcs_error *err);
/* Renames each file below @from to its place below @to, and removes @from. */
MUST_CHECK int move_contents(const char *from, const char *to, struct vcs_error *err);

/*
 * Publishes the finished, read-only file @from as @to and syncs both it and the directory. Between
 * file systems it is copied through a temporary file whose name starts with @prefix.
 */
MUST_CHECK int move_file_synced(const char *from, const char *to, const char *prefix,
				const struct sharing *sharing, struct vcs_error *err);

#endif
