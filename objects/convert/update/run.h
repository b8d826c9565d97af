#ifndef OBJECTS_CONVERT_UPDATE_RUN_H
#define OBJECTS_CONVERT_UPDATE_RUN_H

/* One run of an update, as finding, planning and writing share it. For objects/convert/update/
 * alone. */

#include "objects/convert/job.h"
#include "objects/convert/swap_watch.h"
#include "objects/convert/update/record.h"
#include "objects/repo/refs/update.h"
#include "objects/revision/reachable.h"

struct update {
	struct convert_options options; /* with the target's hash and the remembered filters */
	struct convert_report *report;
	struct vcs_repo *source;
	struct vcs_repo *target;
	struct odb_reader reader; /* of the source */
	struct swap_watch watch;  /* likewise */
	struct update_record record;
	bool record_lags; /* its notes may know nothing of some converted objects */
	bool filter_is_remembered;
	bool borrows; /* the target was made with a reference */
	struct job job;

	struct reachable reachable; /* in the target */
	struct oid_list fresh;	    /* what the target lacks, or could lose */
	struct oid_set fresh_ids;   /* their new ids, numbered alike, once one is sought */
	bool met_known;		    /* the search met something that the target has */
	struct locks keep;	    /* the new packs, until the refs reach them */

	/* All sorted, and with HEAD. */
	struct ref_list chosen;	 /* the source's */
	struct ref_list wanted;	 /* the same under the target's hash */
	struct ref_list current; /* the target's */

	struct ref_update *changes; /* they borrow from the lists */
	size_t change_count;
	size_t change_capacity;
};

/* The steps of an update. Set @options and @report first; preparing takes the target's lock as
 * held. */
MUST_CHECK int update_open(struct update *update, const char *source, const char *destination,
			   struct vcs_error *err);
/* Reads both sides' refs, converts what is new without storing it, and fills @wanted. */
MUST_CHECK int update_prepare(struct update *update, struct vcs_error *err);
/* Carries out the plan, or measures it for a dry run, and completes the report. */
MUST_CHECK int update_apply(struct update *update, struct vcs_error *err);
/* Records @wanted as written, and keeps the record of refs that the filter leaves out. */
MUST_CHECK int update_record_result(const struct update *update, struct vcs_error *err);
void update_release(struct update *update);

/* The source's id for an object of the target, if a table has it. */
bool update_source_id(struct vcs_oid *out, const struct update *update, const struct vcs_oid *id);

/* The same if it is among @fresh, and zero otherwise. The job has run. */
MUST_CHECK int update_fresh_id(struct vcs_oid *out, struct update *update, const struct vcs_oid *id,
			       struct vcs_error *err);

/* The target's refs as they are, with HEAD and those others that the update may change. */
MUST_CHECK int update_list_target(struct ref_list *out, const struct update *update,
				  struct vcs_error *err);
/* Whether the target's ref @name has to go before one of the source's can come, as "a" for "a/b".
 */
bool update_is_in_the_way(const struct update *update, const char *name);
/* Fills @fresh from the job's roots. */
MUST_CHECK int update_find_fresh(struct update *update, struct vcs_error *err);
/* VCS_ECONFLICT if the target's refs no longer reach all that the update relies on. */
MUST_CHECK int update_check_relied_on(const struct update *update, struct vcs_error *err);

/* Adds roots for history that the source has gained behind the target's shallow boundary. */
MUST_CHECK int update_deepen(struct update *update, struct vcs_error *err);
/* Once the objects are stored. */
MUST_CHECK int update_write_shallow(struct update *update, struct vcs_error *err);

/* Takes each pending value that did reach its ref as written. */
MUST_CHECK int update_settle_record(struct update *update, struct vcs_error *err);
/* Fills @changes. VCS_ECONFLICT, naming the refs, where they would discard someone's work. */
MUST_CHECK int update_plan(struct update *update, struct vcs_error *err);
/* Fills @changes with the refs @names, whose values in the target are known to be expendable. */
MUST_CHECK int update_plan_these(struct update *update, const struct string_list *names,
				 struct vcs_error *err);
/* VCS_ECONFLICT if the source is not the one that the target was converted from. */
MUST_CHECK int update_check_related(const struct update *update, struct vcs_error *err);
/* Whether the update is to set or delete the target's ref @name, where the two sides differ. */
bool update_covers(const struct update *update, const char *name);
/* NULL is a ref that does not exist. */
bool same_ref_value(const struct ref *a, const struct ref *b);

/* The refs that stop an update. Set @report and zero the rest. */
struct refusals {
	struct convert_report *report;
	struct buffer text;
	size_t unlisted;
};

MUST_CHECK int refusals_add(struct refusals *refusals, const char *name, const char *why,
			    struct vcs_error *err);
/* Releases them. Returns @rc if that is a failure, and else VCS_ECONFLICT if there are any. */
MUST_CHECK int refusals_finish(struct refusals *refusals, int rc, const char *advice,
			       struct vcs_error *err);

#endif
