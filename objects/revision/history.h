#ifndef OBJECTS_REVISION_HISTORY_H
#define OBJECTS_REVISION_HISTORY_H

/* Walks commits in git's default order: of those whose child has been shown, the newest first. */

#include "objects/repo/repo.h"

struct history;

MUST_CHECK int history_open(struct history **out, struct vcs_repo *repo, struct vcs_error *err);
/* Before the first history_next(). What an @excluded commit reaches is not shown. */
MUST_CHECK int history_add(struct history *history, const struct vcs_oid *commit, bool excluded,
			   struct vcs_error *err);
/* Before the first history_add(): the parents of @commit do not count. */
MUST_CHECK int history_cut_at(struct history *history, const struct vcs_oid *commit,
			      struct vcs_error *err);
/* *@out is zero at the end. */
MUST_CHECK int history_next(struct vcs_oid *out, struct history *history, struct vcs_error *err);
/* Whether @commit is on the shallow boundary, where parents do not count. */
bool history_is_cut_at(const struct history *history, const struct vcs_oid *commit);
void history_free(struct history *history);

struct ancestry_question {
	struct vcs_oid tip;
	struct vcs_oid ancestor;
	bool *answer;
};

/* Answers all at once, reading each commit at most once. Wrong clocks make no difference. */
MUST_CHECK int history_find_ancestors(const struct ancestry_question *questions, size_t count,
				      struct vcs_repo *repo, struct vcs_error *err);

#endif
