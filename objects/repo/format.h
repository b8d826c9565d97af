#ifndef OBJECTS_REPO_FORMAT_H
#define OBJECTS_REPO_FORMAT_H

/* What a repository's own config file says about how to read it. Includes have no say in this. */

#include "objects/repo/repo.h"

struct repo_format {
	int64_t version; /* -1 if none is given, and then nothing else in the file counts */
	const struct vcs_hash *hash;
	const struct vcs_hash *compat_hash;
	enum ref_format ref_format;
	bool worktree_config;
	bool partial_clone;
	bool precious_objects;
	bool bare;	       /* core.bare, where it applies to this git directory */
	struct path work_tree; /* core.worktree likewise; empty if not set */
};

/* A version or an extension that we do not know is VCS_EUNSUPPORTED. */
MUST_CHECK int repo_format_read(struct repo_format *out, const char *git_dir,
				const char *common_dir, struct vcs_error *err);

#endif
