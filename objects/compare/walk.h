#ifndef OBJECTS_COMPARE_WALK_H
#define OBJECTS_COMPARE_WALK_H

/* Walks two scanned repositories in step: ids that stand in the same place must be partners. */

#include "objects/compare/side.h"
#include "objects/compare/text.h"

#define NO_STEP UINT32_MAX

enum compare_link {
	COMPARE_FOLLOWED,
	/* The rest only mention an object, which may be absent. */
	COMPARE_GITLINK,
	COMPARE_SHALLOW_PARENT,
	COMPARE_LATE_HEADER,
	COMPARE_REPLACED, /* the id in the name of a replace ref */
	COMPARE_PROMISED, /* what a partial clone has not fetched */
};

struct compare_step {
	uint32_t numbers[2];
	uint32_t from; /* the step whose objects link to these, or NO_STEP */
	enum compare_link link;
	const char *ref; /* from which they were reached; may be NULL */
};

struct compare_steps {
	struct compare_step *items;
	size_t count;
	size_t capacity;
};

/* Set the first two fields and zero the rest. */
struct comparison {
	struct compare_report *report;
	const struct compare_options *options;
	struct compare_side sides[2];

	struct compare_steps steps;    /* to objects that are followed */
	size_t walked;		       /* of those */
	struct compare_steps mentions; /* judged once nothing is left to follow */
	size_t judged;
	struct oid_set seen;	 /* by their numbers, the steps that made no partners */
	struct numbers disputed; /* steps to objects that match, of which one has another partner */

	struct buffer bodies[2];
	struct compare_verdict verdict;
};

/* Lists and scans both repositories. Release @comparison in any case. */
MUST_CHECK int comparison_begin(struct comparison *comparison, struct vcs_repo *old,
				struct vcs_repo *new, struct vcs_error *err);
/* Judges what is left, and reports the damage that the walk did not meet. */
MUST_CHECK int comparison_finish(struct comparison *comparison, struct vcs_error *err);
void comparison_release(struct comparison *comparison);

/* Queues @step, with the numbers of @ids. */
MUST_CHECK int comparison_add(struct comparison *comparison, struct compare_step step,
			      const struct vcs_oid ids[2], struct vcs_error *err);
/* Follows all that is queued. */
MUST_CHECK int comparison_walk(struct comparison *comparison, struct vcs_error *err);
/* Pairs the mentioned ids. Until then only objects that were compared have partners. */
MUST_CHECK int comparison_judge_mentions(struct comparison *comparison, struct vcs_error *err);

/* The id of the partner of @id, which is an id of the side @which. */
bool comparison_partner(struct vcs_oid *out, const struct comparison *comparison,
			enum compare_which which, const struct vcs_oid *id);
/* Whether the walk came to @id, be it with or without a difference. */
bool comparison_reached(const struct comparison *comparison, enum compare_which which,
			const struct vcs_oid *id);

#endif
