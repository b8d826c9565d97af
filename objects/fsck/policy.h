#ifndef OBJECTS_FSCK_POLICY_H
#define OBJECTS_FSCK_POLICY_H

/* How much each problem matters: git's settings SECTION.<msg-id> and SECTION.skipList. */

#include "objects/format/syntax/syntax.h"
#include "objects/repo/repo.h"

/* Set the first three fields and zero the rest. */
struct fsck_policy {
	const char *section; /* "fsck", "fetch.fsck" or "receive.fsck" */
	bool strict;
	const struct vcs_hash *other; /* the lists may hold its ids too; may be NULL */

	enum severity severities[SYNTAX_PROBLEM_COUNT];
	struct oid_set excused; /* from the checks of syntax */
};

MUST_CHECK int fsck_policy_load(struct fsck_policy *policy, const struct vcs_repo *repo,
				struct vcs_error *err);
enum severity fsck_policy_judge(const struct fsck_policy *policy, enum syntax_problem problem,
				const struct vcs_oid *id);
void fsck_policy_release(struct fsck_policy *policy);

#endif
