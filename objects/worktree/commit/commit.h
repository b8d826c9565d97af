#ifndef OBJECTS_WORKTREE_COMMIT_COMMIT_H
#define OBJECTS_WORKTREE_COMMIT_COMMIT_H

/* Makes a commit of the index and moves HEAD to it. */

#include "lib/parallel.h"
#include "objects/repo/repo.h"

struct commit_options {
	const struct span *message; /* NULL, with @amend, keeps the old one */
	const char *author;	    /* "Name <email>", or NULL */
	bool stage_tracked;
	bool amend;
	bool allow_empty;
	bool skip_verification; /* pre-commit, commit-msg, and any hook that cannot be run */
	bool skip_signing;
	const struct progress *progress; /* may be NULL */
};

/* Zero-initialise. */
struct commit_result {
	struct vcs_oid id; /* zero if there was nothing to commit */
	char *ref;	   /* the branch, or "HEAD" if it is detached */
	bool is_first;	   /* the branch was unborn */
	bool recoded;	   /* bytes that were not UTF-8 were taken for Latin-1 */
	struct buffer subject;
	/* Faults that did not stop the commit. The code is 0 if there was none. */
	struct vcs_error unpaired;
	struct vcs_error aftermath;
};

/* Objects, tables and the index are durable before the ref moves, and then nothing fails. */
MUST_CHECK int commit_create(struct commit_result *out, struct vcs_repo *repo,
			     const struct commit_options *options, struct vcs_error *err);
void commit_result_release(struct commit_result *result);

#endif
