#ifndef OBJECTS_REVISION_TEXT_EDIT_H
#define OBJECTS_REVISION_TEXT_EDIT_H

#include "objects/revision/text_filter.h"

/* Whether text_edit_file() may replace @path: a regular, writable file with one name. */
MUST_CHECK int text_edit_check(const char *path, struct vcs_error *err);
/*
 * Replaces the file that @path leads to with what @filter makes of it, whole or not at all, with
 * the same mode and owner. One without ids is not touched. Fails if it holds a zero byte, or if it
 * is changed meanwhile. It sets the sink of @filter.
 */
MUST_CHECK int text_edit_file(struct text_filter *filter, const char *path, struct vcs_error *err);

#endif
