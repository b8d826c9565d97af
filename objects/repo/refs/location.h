#ifndef OBJECTS_REPO_REFS_LOCATION_H
#define OBJECTS_REPO_REFS_LOCATION_H

/* Where refs and reflogs lie: in the git directories, unless a URI names another place. */

#include "objects/repo/repo.h"

static inline bool repo_is_linked_worktree(const struct vcs_repo *repo)
{
	return strcmp(repo->git_dir, repo->common_dir) != 0;
}

/* The directory of the shared refs, which also has those of the main work tree. */
static inline const char *refs_common_dir(const struct vcs_repo *repo)
{
	return repo->refs_dir ? repo->refs_dir : repo->common_dir;
}

/* The directory of the refs of the work tree whose git directory is @git_dir. */
MUST_CHECK int refs_work_tree_dir(struct path *out, const struct vcs_repo *repo,
				  const char *git_dir, struct vcs_error *err);
/* The directory of the ref *@name, which loses any "worktrees/ID/" or "main-worktree/". */
MUST_CHECK int refs_dir_of(struct path *out, const char **name, const struct vcs_repo *repo,
			   struct vcs_error *err);

#endif
