#ifndef OBJECTS_CONVERT_PRESERVE_RELOCATE_H
#define OBJECTS_CONVERT_PRESERVE_RELOCATE_H

/*
 * Paths that a repository holds, as its copy needs them: one into the source leads into the copy,
 * and any other leads where it did.
 */

#include "lib/file.h"

/* Common directories: absolute, and without links. */
struct relocation {
	const char *from;
	const char *to;
	struct string_list
		*pinned; /* gets the relative paths out of it, made absolute; may be NULL */
};

/* Appends the new form of @path, which if relative starts in the repository's @folder. */
MUST_CHECK int relocate_path(struct buffer *out, const struct relocation *move, const char *folder,
			     const char *path, struct vcs_error *err);
/* Appends @text, which may be a command or a URL, with each mention of the source replaced. */
void relocate_text(struct buffer *out, const struct relocation *move, const char *text);
bool text_mentions_path(const char *text, const char *path);
/* What follows @dir in @path: "" or "/...". NULL if it lies elsewhere. */
const char *path_after_dir(const char *path, const char *dir);

#endif
