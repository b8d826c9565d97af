#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_REQUEST_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_REQUEST_H

/* What git asks of the helper, in protocol version 2. */

#include "lib/text.h"
#include "objects/bridge/wire/packet.h"

enum git_request_kind {
	GIT_REQUEST_NONE, /* it has finished */
	GIT_REQUEST_LS_REFS,
	GIT_REQUEST_FETCH,
};

/* Zero-initialise. */
struct git_request {
	enum git_request_kind kind;
	struct string_list server_options;

	struct string_list prefixes;
	/* What a name such as "main" may be short for. git sends these as prefixes too. */
	struct string_list names;
	bool symrefs, peel, unborn;

	struct oid_list wants;
	bool done, deepens;
};

MUST_CHECK int git_request_read(struct git_request *out, struct wire *git,
				const struct vcs_hash *hash, struct vcs_error *err);
void git_request_release(struct git_request *request);

/* False for `git ls-remote` and its like, which list every ref and want none in particular. */
static inline bool git_request_is_narrowed(const struct git_request *request)
{
	return request->prefixes.count || request->names.count;
}

/* Whether git has any use for the ref @name. */
bool git_request_covers(const struct git_request *request, const char *name);

#endif
