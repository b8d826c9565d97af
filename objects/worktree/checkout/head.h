#ifndef OBJECTS_WORKTREE_CHECKOUT_HEAD_H
#define OBJECTS_WORKTREE_CHECKOUT_HEAD_H

/* Where HEAD is, and where a switch takes it. */

#include "objects/revision/revision.h"

#define BRANCH_PREFIX "refs/heads/"

struct head {
	char *branch;	       /* in full; NULL if detached */
	struct vcs_oid commit; /* zero if unborn */
};

/* Zero-initialise. */
struct head_move {
	struct head from;
	struct head to;
	char *revision; /* as typed, or what "-" stands for */
	bool creates_branch;
	bool stays;	  /* HEAD is not written */
	bool keeps_files; /* the index and the work tree are not looked at */
	bool skips_hook;  /* as in struct ref_transaction; for the caller to set */
};

struct head_request {
	const char *revision;	/* NULL for HEAD */
	const char *new_branch; /* or NULL */
	bool detach;
};

MUST_CHECK int head_read(struct head *out, const struct vcs_repo *repo, struct vcs_error *err);
/* The branch as people call it. */
const char *head_branch_name(const struct head *head);
/* Whether @revision stands for what the last switch left. */
bool head_means_previous(const char *revision);
/* The tree of @revision, which is read as for a switch. */
MUST_CHECK int head_find_tree(struct vcs_oid *out, struct revision_parser *parser,
			      const char *revision, struct vcs_error *err);

/* The branches that work trees have checked out or are rebasing. Zero-initialise. */
struct branches_in_use {
	struct string_list branches;
	struct string_list git_dirs; /* of the work tree, for each branch */
};

/* Passes over the work tree whose git directory is @except, which may be NULL. */
MUST_CHECK int branches_in_use_list(struct branches_in_use *out, const struct vcs_repo *repo,
				    const char *except, struct vcs_error *err);
/* The git directory of a work tree that uses @branch, or NULL. */
const char *branches_in_use_find(const struct branches_in_use *in_use, const char *branch);
void branches_in_use_release(struct branches_in_use *in_use);

/* Changes nothing. Fails if the move is not allowed, as to a branch that is in use elsewhere. */
MUST_CHECK int head_move_prepare(struct head_move *out, struct revision_parser *parser,
				 const struct head_request *request, struct vcs_error *err);
/* Does nothing unless the move is to a new branch. */
MUST_CHECK int head_move_create_branch(const struct head_move *move, const struct vcs_repo *repo,
				       struct vcs_error *err);
MUST_CHECK int head_move_finish(const struct head_move *move, const struct vcs_repo *repo,
				struct vcs_error *err);
/* How many commits only the detached HEAD that @move left reaches. */
MUST_CHECK int head_move_count_orphans(size_t *out, const struct head_move *move,
				       struct revision_parser *parser, struct vcs_error *err);
void head_move_release(struct head_move *move);

#endif
