#ifndef OBJECTS_BRIDGE_SERVER_RECEIVE_DIRECT_H
#define OBJECTS_BRIDGE_SERVER_RECEIVE_DIRECT_H

/*
 * A push into a format that git cannot read, by git's rules. The scratch repository is the
 * quarantine, and its objects stay there until the first ref is locked and about to move.
 */

#include "lib/process.h"
#include "objects/bridge/server/receive/reception.h"
#include "objects/bridge/server/visible_refs.h"
#include "objects/repo/hooks.h"

/* An update with what only this kind of push has to know. */
struct push_step {
	struct push_update *update;
	char *ref;		/* that is to change: in the namespace, and behind symbolic refs */
	struct push_step *twin; /* which makes the same change under another name */
	struct vcs_repo *work_tree; /* that is to follow the ref */
	bool fast_forward;	    /* known only where it matters */
};

struct direct {
	struct reception *reception;
	struct vcs_repo *repo;
	struct ref_visibility visibility;
	struct push_step *steps; /* one for each update, in order */
	size_t count;
	bool published;
	struct hook_host host;
	const struct string_list *hook_variables; /* for the hook that runs now; may be NULL */
};

/* direct.c */

/* Ends the quarantine, unless that is done. */
MUST_CHECK int direct_publish(struct direct *self, struct vcs_error *err);

/* policy.c. These refuse updates, and fail only if they cannot tell. */

/* Before any hook: refuses hidden refs. */
void policy_check_hidden(struct direct *self);
/* Fills in the steps, and applies receive.deny*. */
MUST_CHECK int policy_check(struct direct *self, struct vcs_error *err);

/* hooks.c */

/* Fails if there are hooks for a push, unless vcs.receiveHooks allows them. */
MUST_CHECK int push_hooks_check(struct vcs_repo *repo, struct vcs_error *err);
/* The @run of @self->host. */
int push_hooks_launch(int *status, void *self, const struct process *process,
		      struct vcs_error *err);
/* Appends the environment of a hook. */
MUST_CHECK int push_hooks_variables(struct string_list *out, const struct direct *self,
				    struct vcs_error *err);
/* Where one of these three declines, it refuses the updates. */
MUST_CHECK int push_hooks_pre_receive(struct direct *self, struct vcs_error *err);
MUST_CHECK int push_hooks_update(struct direct *self, struct push_step *step,
				 struct vcs_error *err);
/* If there is such a hook, it takes over @step->work_tree. */
MUST_CHECK int push_hooks_checkout(struct direct *self, struct push_step *step,
				   struct vcs_error *err);
/* post-receive and post-update. */
MUST_CHECK int push_hooks_announce(struct direct *self, struct vcs_error *err);

/* proc_receive.c: gives the hook the updates that receive.procReceiveRefs selects. */
MUST_CHECK int proc_receive_run(struct direct *self, struct vcs_error *err);

/* work_tree.c: receive.denyCurrentBranch=updateInstead. */

/* Sets @step->work_tree to that of @git_dir, or refuses the update. */
MUST_CHECK int work_tree_attach(struct direct *self, struct push_step *step, const char *git_dir,
				struct vcs_error *err);
/* Refuses the update unless the work tree is clean and nothing is in the way. */
MUST_CHECK int work_tree_check(struct direct *self, struct push_step *step, struct vcs_error *err);
MUST_CHECK int work_tree_update(const struct push_step *step, struct vcs_error *err);

#endif
