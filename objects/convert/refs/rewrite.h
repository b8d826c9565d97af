#ifndef OBJECTS_CONVERT_REFS_REWRITE_H
#define OBJECTS_CONVERT_REFS_REWRITE_H

/* Carries refs over to another hash, also those that have ids in their names or in their trees. */

#include "objects/convert/job.h"
#include "objects/store/new_objects.h"

/*
 * Before the job has roots. Moves each notes ref back past a tip that an earlier conversion from
 * the job's new hash added, and has the job omit that commit and its trees. Takes out the
 * aliases of ids under that hash.
 */
MUST_CHECK int refs_prepare(struct ref_list *refs, struct job *job, struct vcs_error *err);

/*
 * After the job has run. Gives the prepared @refs their new ids, peeled ids and names, and sorts
 * them. Objects that re-keying notes makes are stored, synced, in @objects_dir unless that is NULL.
 */
MUST_CHECK int refs_rewrite(struct ref_list *refs, const struct job *job, const char *objects_dir,
			    struct vcs_error *err);
/*
 * The same for a job that converts only what is new; the objects are only added to @made.
 * @earlier, sorted, holds what the last run gave the refs, which spares re-keying unchanged notes.
 * Pass NULL if objects were stored since then.
 */
MUST_CHECK int refs_rewrite_again(struct ref_list *refs, struct new_objects *made,
				  const struct ref_list *earlier, const struct job *job,
				  struct vcs_error *err);

/* For free(): the new name of the ref @name, the same but for a replace ref. NULL on failure. */
char *ref_new_name(const char *name, const struct job *job);

#endif
