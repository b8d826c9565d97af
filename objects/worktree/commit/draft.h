#ifndef OBJECTS_WORKTREE_COMMIT_DRAFT_H
#define OBJECTS_WORKTREE_COMMIT_DRAFT_H

/* A commit in the making, shared by the files that implement commit.h. */

#include "objects/worktree/commit/commit.h"
#include "objects/worktree/commit/message.h"
#include "objects/worktree/commit/parents.h"
#include "objects/worktree/worktree.h"

struct draft {
	struct vcs_repo *repo;
	const struct commit_options *options;
	struct parentage parentage;
	struct worktree tree;
	char *author;
	char *committer;
	const char *encoding; /* empty for UTF-8 */
	struct cleanup cleanup;
	struct buffer message;

	unsigned hooks;		   /* a bit for each that is to run */
	bool skips_ref_hook;	   /* as in struct ref_transaction */
	struct newfile hook_index; /* what the hooks see while the real index is locked */
};

/* Finds the hooks to run. Fails if there is one that can neither be run nor skipped. */
MUST_CHECK int draft_find_hooks(struct draft *draft, struct vcs_error *err);
/* Runs pre-commit, and takes in what it did to the index. */
MUST_CHECK int draft_review_index(struct draft *draft, struct vcs_error *err);
/* Runs prepare-commit-msg and commit-msg, and takes in what they did to the message. */
MUST_CHECK int draft_review_message(struct draft *draft, struct vcs_error *err);
/* Runs post-commit and post-rewrite for the commit @id. */
MUST_CHECK int draft_announce(const struct draft *draft, const struct vcs_oid *id,
			      struct vcs_error *err);

#endif
