#ifndef OBJECTS_BRIDGE_SERVER_RECEIVE_RECEPTION_H
#define OBJECTS_BRIDGE_SERVER_RECEIVE_RECEPTION_H

/*
 * One push. Its commands and pack are translated first, and then given to stock git or, where that
 * cannot read the repository, carried out here.
 */

#include "objects/bridge/server/serve.h"
#include "objects/bridge/wire/push.h"

/* A command in the repository's own terms. It is pending until it is accepted or refused. */
struct push_update {
	const struct push_command *asked;
	char *name; /* without the namespace */
	struct vcs_oid old_id, new_id;
	bool accepted;
	const char *refusal;
	struct push_commands outcomes; /* what the proc-receive hook made of it, with own ids */
};

struct reception {
	const struct serving *serving;
	struct vcs_repo *repo;
	struct bridge bridge;
	struct progress progress;
	struct string_list variables; /* for git and the hooks */
	int64_t max_input_size;	      /* 0 for any */

	struct advert own; /* what a client under the own hash would be told; refs are sorted */
	struct shown_ref *shown; /* for each of those refs */

	struct push_request request;
	struct push_update *updates; /* by name, once they are translated */
	size_t count;
	struct string_list texts; /* that refusals point into */
	const char *unpack_failure;
	bool outcome_unknown; /* git has the push, and has not reported */

	bool has_side_band;
	bool reported;
	int64_t keepalive_seconds;
	int64_t last_contact;
	struct vcs_error lost; /* why the client cannot be written to, if it has a code */
};

static inline bool update_is_pending(const struct push_update *update)
{
	return !update->accepted && !update->refusal;
}

static inline bool update_deletes(const struct push_update *update)
{
	return oid_is_zero(&update->asked->new_id);
}

static inline bool client_asked(const struct reception *self, const char *capability)
{
	return capability_value(&self->request.capabilities, capability);
}

/* updates.c */

/* Reads the pack, if one is due, and makes the updates. Stale and ill-named ones are refused. */
MUST_CHECK int updates_translate(struct reception *self, struct vcs_error *err);
struct push_update *updates_find(const struct reception *self, const char *name);
/* Refuses all that are pending. */
void updates_refuse(struct reception *self, const char *refusal);
/* Whether any is pending. One refusal in an atomic push is first extended to all. */
bool updates_remain(struct reception *self);
void updates_release(struct reception *self);

/* client.c. A client that has gone does not stop a push, so writing to it does not fail. */

/* A copy of @text as one line, which lasts as long as @self. */
const char *client_reason(struct reception *self, const char *text);
/* A chunk_sink for the output of git and hooks. */
int client_relay(void *self, struct span text, struct vcs_error *err);
void client_say(struct reception *self, const char *format, ...) PRINTF_LIKE(2, 3);
void client_note_contact(struct reception *self);
/* Sends a keepalive if one is due. */
void client_keep_alive(struct reception *self);
/* Only the first call counts. */
void client_report(struct reception *self);
/* Ends the conversation. @failure is NULL if there was none. */
void client_finish(struct reception *self, const struct vcs_error *failure);

/* through_git.c and direct.c. The first of each pair fills in @own; the second reports too. */

MUST_CHECK int through_git_list(struct reception *self, struct vcs_error *err);
MUST_CHECK int through_git_push(struct reception *self, struct vcs_error *err);
MUST_CHECK int direct_list(struct reception *self, struct vcs_error *err);
MUST_CHECK int direct_push(struct reception *self, struct vcs_error *err);

#endif
