#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_LOCAL_GIT_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_LOCAL_GIT_H

/* The conversation with the git that pushes, to which we are a receive-pack. */

#include "objects/bridge/wire/push.h"

/*
 * Advertises @refs, with those of the remote's @offered capabilities that can be passed on, and
 * reads git's request. Its pack is discarded.
 */
MUST_CHECK int local_git_ask(struct push_request *out, struct wire *git,
			     const struct vcs_repo *repo, const struct ref_list *refs,
			     const struct string_list *offered, struct vcs_error *err);
/* Reads git's pack, and passes it to @sink unless that is NULL. */
MUST_CHECK int local_git_pass_pack(struct wire *git, const struct vcs_hash *hash, chunk_sink *sink,
				   void *context, struct vcs_error *err);
int local_git_report(struct wire *git, const struct push_request *request,
		     const struct push_report *report, const struct vcs_hash *hash,
		     struct vcs_error *err);

#define REASON_UNSENT "not sent"
#define REASON_UNKNOWN "no valid report; fetch to see whether it arrived"

/* After a failure of ours: lets git end as after any refusal, with no word of a lost connection. */
void local_git_refuse(struct wire *git, const struct push_request *request, const char *reason);

static inline bool request_asks(const struct push_request *request, const char *capability)
{
	return capability_value(&request->capabilities, capability) != NULL;
}

static inline bool request_asks_report(const struct push_request *request)
{
	return request_asks(request, "report-status") || request_asks(request, "report-status-v2");
}

#endif
