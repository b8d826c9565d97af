#ifndef OBJECTS_CONVERT_INPLACE_SUMMARY_H
#define OBJECTS_CONVERT_INPLACE_SUMMARY_H

/*
 * What a repository held right after its conversion, kept in the backup to tell newer work from
 * housekeeping: packing, pruning, expiring reflogs and refreshing the index do not change it.
 */

#include "objects/repo/repo.h"

/* Sums up the repository in @dir, which was converted from @old_hash, in a file in @backup. */
MUST_CHECK int summary_record(const char *backup, const char *dir, const struct vcs_hash *old_hash,
			      struct vcs_error *err);
/* VCS_ECONFLICT, with the first difference, if @repo has been worked in since it left @backup. */
MUST_CHECK int summary_compare(struct vcs_repo *repo, struct vcs_repo *backup,
			       struct vcs_error *err);

#endif
