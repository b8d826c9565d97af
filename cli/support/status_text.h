#ifndef CLI_SUPPORT_STATUS_TEXT_H
#define CLI_SUPPORT_STATUS_TEXT_H

/* A status in git's formats. */

#include "objects/worktree/status/branch.h"
#include "objects/worktree/status/status.h"

/* Set what is needed and zero the rest; release @out. */
struct status_text {
	struct buffer out;
	const char *prefix; /* the directory that paths are shown from, as "" or "a/b/" */
	bool ascii_only;    /* core.quotePath */
	bool nul_ended;
	bool porcelain;
	bool hints;
	bool lists_untracked;
};

/* @branch may be NULL. */
void status_text_short(struct status_text *text, const struct status *status,
		       const struct branch_status *branch);
/* The first @digits of a detached HEAD are shown. */
void status_text_long(struct status_text *text, const struct status *status,
		      const struct branch_status *branch, size_t digits);

#endif
