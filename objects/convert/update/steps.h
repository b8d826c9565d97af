#ifndef OBJECTS_CONVERT_UPDATE_STEPS_H
#define OBJECTS_CONVERT_UPDATE_STEPS_H

/* The steps of an update. For objects/convert/update/ alone. */

#include "objects/convert/job.h"
#include "objects/convert/update/record.h"
#include "objects/repo/refs/update.h"

struct update {
	struct convert_options options; /* with the target's hash and the remembered filters */
	struct convert_report *report;
	struct vcs_repo *source;
	struct vcs_repo *target;
	struct odb_reader reader; /* of the source */
	struct update_record record;
	bool interrupted; /* the last run was */
	struct job job;

	struct oid_list fresh; /* what the target lacks */
	bool met_known;	       /* the search for those met something that it has */

	/* All sorted, and with HEAD. */
	struct ref_list chosen;	 /* the source's */
	struct ref_list wanted;	 /* the same under the target's hash */
	struct ref_list current; /* the target's */

	struct ref_update *changes; /* they borrow from the lists */
	size_t change_count;
	size_t change_capacity;
};

/* The source's name for an object of the target, if a table has it. */
bool update_source_name(struct vcs_oid *out, const struct update *update, const struct vcs_oid *id);

/* Fills @fresh from the job's roots. */
MUST_CHECK int update_find_fresh(struct update *update, struct vcs_error *err);
/* Whether the source's commit @tip descends from what the target calls @id. The job has run. */
MUST_CHECK int update_contains(bool *out, struct update *update, const struct vcs_oid *tip,
			       const struct vcs_oid *id, struct vcs_error *err);

/* Adds roots for history that the source has gained behind the target's shallow boundary. */
MUST_CHECK int update_deepen(struct update *update, struct vcs_error *err);
/* Once the objects are stored. */
MUST_CHECK int update_write_shallow(const struct update *update, struct vcs_error *err);

/* Takes each pending value that did reach its ref as given. */
MUST_CHECK int update_settle_record(struct update *update, struct vcs_error *err);
/* Fills @changes. VCS_ECONFLICT, naming the refs, where they would discard someone's work. */
MUST_CHECK int update_plan(struct update *update, struct vcs_error *err);

#endif
