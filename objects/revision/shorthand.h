#ifndef OBJECTS_REVISION_SHORTHAND_H
#define OBJECTS_REVISION_SHORTHAND_H

#include "lib/file.h"
#include "objects/repo/repo.h"

#define REF_RULE_COUNT 6

/* Where git looks for a short name, in order. */
extern const struct ref_rule {
	const char *before;
	const char *after;
} ref_rules[REF_RULE_COUNT];

/* The shortest end of the ref name @full that can mean no other ref. */
const char *ref_shorthand(const struct vcs_repo *repo, const char *full);

/*
 * The shortest name that can mean only the ref that @text leads to, through symbolic refs:
 * "main" for "HEAD", or "heads/main" if a tag has that name too. VCS_ENOTFOUND if it is no ref.
 */
MUST_CHECK int ref_shorthand_canonical(struct path *out, const struct vcs_repo *repo,
				       const char *text, struct vcs_error *err);

#endif
