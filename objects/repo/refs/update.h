#ifndef OBJECTS_REPO_REFS_UPDATE_H
#define OBJECTS_REPO_REFS_UPDATE_H

/* Changes refs under git's own locks, whichever format stores them. */

#include "objects/repo/refs/refs.h"

#define REF_TRANSACTION_HOOK "reference-transaction"

/* Borrowed. A symbolic ref @name is replaced, not followed. */
struct ref_update {
	const char *name;
	const char *new_target; /* makes it symbolic */
	struct vcs_oid new_id;	/* zero, without a target, deletes the ref and its log */

	bool check_old;		/* fail with VCS_ECONFLICT unless the ref is as follows */
	const char *old_target; /* for a symbolic ref */
	struct vcs_oid old_id;	/* zero if it must not exist */
};

struct hook_host;

struct ref_transaction {
	const struct ref_update *updates; /* each name at most once */
	size_t count;
	/*
	 * For the reflogs that core.logAllRefUpdates asks for or that exist, HEAD's too if it names
	 * an updated branch. @message may be NULL; a NULL @who is the configured committer.
	 */
	const char *who;
	const char *message;
	bool skip_hook; /* do not run REF_TRANSACTION_HOOK */
	/*
	 * Others see the refs that can be packed change in one step, so that history which passes
	 * from one ref to another is never left to a prune.
	 */
	bool at_once;

	/* For a push, whose objects are still in quarantine. Each may be NULL. */
	const struct hook_host *hook_host;
	struct odb *objects; /* where the new values are, if not yet in the repository */
	/* Called with every ref locked and checked, before any changes. A failure aborts. */
	int (*on_prepared)(void *context, struct vcs_error *err);
	void *context;
};

/* For an @id from a user: it must exist and, for HEAD or a branch, be a commit. HEAD must stay. */
MUST_CHECK int ref_check_new_value(struct odb_reader *reader, const char *name,
				   const struct vcs_oid *id, struct vcs_error *err);

/* Takes every lock and checks every old value before it changes anything. The refs are synced. */
MUST_CHECK int refs_update(const struct vcs_repo *repo, const struct ref_transaction *transaction,
			   struct vcs_error *err);

#endif
