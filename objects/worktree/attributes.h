#ifndef OBJECTS_WORKTREE_ATTRIBUTES_H
#define OBJECTS_WORKTREE_ATTRIBUTES_H

/*
 * vcs copies files byte for byte. This finds where attributes or config would have git do
 * otherwise, so that a command can stop rather than store or write the wrong bytes.
 */

#include "objects/repo/repo.h"

enum direction {
	TO_REPOSITORY,
	TO_WORK_TREE,
};

/* Replaces @out with the file at @path, which is relative to the work tree, or with nothing. */
typedef int attribute_file_reader(struct buffer *out, void *context, const char *path,
				  struct vcs_error *err);

/* For one thread. It is quickest when paths come sorted. */
struct attributes;

/*
 * The ".gitattributes" files come through @read; for NULL, from the work tree. GIT_ATTR_SOURCE
 * and attr.tree override both.
 */
MUST_CHECK int attributes_open(struct attributes **out, struct vcs_repo *repo,
			       attribute_file_reader *read, void *context, struct vcs_error *err);
void attributes_free(struct attributes *attributes);

/*
 * Fails with VCS_EUNSUPPORTED, naming the path and the setting, if git would change @contents on
 * their way. For a file too large to hold @contents is NULL, and any conversion counts.
 */
MUST_CHECK int attributes_check(struct attributes *attributes, const char *path,
				enum direction direction, const struct span *contents,
				struct vcs_error *err);

#endif
