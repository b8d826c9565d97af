#ifndef OBJECTS_REPO_REPO_H
#define OBJECTS_REPO_REPO_H

#include "objects/format/oid_set.h"
#include "objects/map/table.h"
#include "objects/store/odb.h"

enum ref_format {
	REF_FORMAT_FILES,
	REF_FORMAT_REFTABLE,
};

/* Paths are absolute. */
struct vcs_repo {
	char *git_dir;
	char *common_dir;
	char *work_tree; /* NULL if bare */
	const struct vcs_hash *hash;
	enum ref_format ref_format;
	bool partial_clone; /* by its config; promisor packs are another sign */
	struct config *config;
	struct odb *odb;
};

/* Opens the repository at @path itself: a git directory, a work tree or a ".git" file. */
MUST_CHECK int repo_open(struct vcs_repo **out, const char *path, struct vcs_error *err);
/* Finds the repository around the current directory as git does, honouring GIT_DIR. */
MUST_CHECK int repo_discover(struct vcs_repo **out, struct vcs_error *err);
void repo_free(struct vcs_repo *repo);

/* The translation tables, opened on first use. The repository owns them. */
MUST_CHECK int repo_maps(const struct map_set **out, struct vcs_repo *repo, struct vcs_error *err);

#endif
