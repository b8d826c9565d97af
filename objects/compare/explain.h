#ifndef OBJECTS_COMPARE_EXPLAIN_H
#define OBJECTS_COMPARE_EXPLAIN_H

/* Says where and how two objects differ, for which it reads them again. */

#include "objects/compare/walk.h"

/* Adds a finding about the objects of @step, with the ref, commit and path that lead to them. */
MUST_CHECK int explain(struct comparison *comparison, const struct compare_step *step,
		       enum compare_class class, const char *kind, struct vcs_error *err,
		       const char *format, ...) PRINTF_LIKE(6, 7);

/* For objects of which one is null, missing or damaged, or whose types differ. */
MUST_CHECK int explain_unfit(struct comparison *comparison, const struct compare_step *step,
			     struct vcs_error *err);
/* Reports the entries that differ, and queues the others as steps like @next. */
MUST_CHECK int explain_trees(struct comparison *comparison, const struct compare_step *step,
			     struct compare_step next, struct vcs_error *err);

/* Fills @comparison->bodies. */
MUST_CHECK int explain_read_both(struct comparison *comparison, const struct compare_step *step,
				 struct vcs_error *err);
/* Whether those are one commit and an altered copy of it, rather than two commits. */
bool explain_commits_are_akin(const struct comparison *comparison);

#endif
