#ifndef OBJECTS_CONVERT_ADVICE_CHECKS_H
#define OBJECTS_CONVERT_ADVICE_CHECKS_H

/*
 * Each looks for one thing that a conversion breaks and cannot mend, and warns only if it finds
 * it. What cannot be read is passed over. A @job has run.
 */

#include "objects/convert/job.h"

/* Hooks of @repo that take the length of an id, or the empty tree's, for granted. */
MUST_CHECK int advise_on_hooks(struct convert_report *report, const struct vcs_repo *repo,
			       struct vcs_error *err);
/* The files of ids that `git blame` and `git fsck` read. */
MUST_CHECK int advise_on_id_lists(struct convert_report *report, const struct job *job,
				  struct vcs_error *err);
MUST_CHECK int advise_on_signatures(struct convert_report *report, const struct job *job,
				    struct vcs_error *err);
/* A repository that has @repo checked out as a submodule, and that keeps another hash. */
MUST_CHECK int advise_on_superproject(struct convert_report *report, const struct vcs_repo *repo,
				      struct vcs_error *err);
/* The aliases that git-annex needs in a copy or a new clone. */
MUST_CHECK int advise_on_annex(struct convert_report *report, const struct job *job,
			       struct vcs_error *err);
/* The same, and jj and git-subrepo. */
MUST_CHECK int advise_on_tools(struct convert_report *report, const struct job *job,
			       struct vcs_error *err);

#endif
