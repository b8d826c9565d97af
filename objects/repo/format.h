#ifndef OBJECTS_REPO_FORMAT_H
#define OBJECTS_REPO_FORMAT_H

/* What a repository's own config file says about how to read it. Includes have no say in this. */

#include "objects/repo/repo.h"

/* "FORMAT" or "FORMAT://PATH", as in extensions.refStorage and GIT_REFERENCE_BACKEND. */
struct ref_storage {
	enum ref_format format;
	struct path dir; /* empty if none is named; may be relative to the common directory */
};

MUST_CHECK int ref_storage_parse(struct ref_storage *out, const char *text, struct vcs_error *err);

/* Whether stock git can read a repository with this object format. */
static inline bool git_knows(const struct vcs_hash *hash)
{
	return hash == hash_sha1() || hash == hash_sha256();
}

struct repo_format {
	int64_t version; /* -1 if none is given, and then nothing else in the file counts */
	const struct vcs_hash *hash;
	const struct vcs_hash *compat_hash;
	struct ref_storage refs;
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
