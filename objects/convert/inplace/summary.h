#ifndef OBJECTS_CONVERT_INPLACE_SUMMARY_H
#define OBJECTS_CONVERT_INPLACE_SUMMARY_H

/*
 * What a repository held right after its conversion, kept in the backup to tell newer work from
 * housekeeping: packing, pruning, expiring reflogs and refreshing the index do not change it.
 */

#include "objects/repo/repo.h"
#include "objects/store/bulk/inventory.h"

/* A fact is a mark, a subject, a newline and a value. A subject is a ref, or starts like this. */
#define FACT_REFLOG "the reflog of "
#define FACT_INDEX "the index"
#define FACT_OBJECT "the object "

/* Sums up the repository in @dir, which was converted from @old_hash, in a file in @backup. */
MUST_CHECK int summary_record(const char *backup, const char *dir, const struct vcs_hash *old_hash,
			      struct vcs_error *err);
/* Fills the empty @out with the facts that were recorded in @backup. */
MUST_CHECK int summary_read(struct string_list *out, const char *backup, struct vcs_error *err);
/* Appends the facts about the refs, reflogs and indexes that @repo has now. */
MUST_CHECK int summary_list_state(struct string_list *out, struct vcs_repo *repo,
				  struct vcs_error *err);
/* Whether a backup with these @objects has @id, stored or implied. */
bool summary_holds(const struct inventory *objects, const struct vcs_oid *id);
/* VCS_ECONFLICT, with the first difference, if @repo has been worked in since @then. */
MUST_CHECK int summary_compare(struct vcs_repo *repo, const struct string_list *then,
			       const struct inventory *old_objects, struct vcs_error *err);

#endif
