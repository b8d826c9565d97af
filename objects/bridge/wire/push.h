#ifndef OBJECTS_BRIDGE_WIRE_PUSH_H
#define OBJECTS_BRIDGE_WIRE_PUSH_H

/* The messages of a push: the client's commands, and the server's report. */

#include "objects/bridge/wire/advert.h"

/* A command, or a line of a report. Its strings are owned by its list. */
struct push_command {
	char *name;
	struct vcs_oid old_id, new_id; /* in a report, zero unless an option gives them */

	/* In a report. The last two, and the ids, are for "report-status-v2" alone. */
	char *refusal; /* NULL if it was accepted */
	char *actual_name;
	bool forced;
};

struct push_commands {
	struct push_command *items;
	size_t count;
	size_t capacity;
};

/* Appends a copy. */
MUST_CHECK int push_commands_add(struct push_commands *list, const struct push_command *command,
				 struct vcs_error *err);
/* Whether any is no deletion, so that a pack follows. */
bool push_commands_need_pack(const struct push_commands *list);
void push_commands_release(struct push_commands *list);

/* Zero-initialise. Without commands, the client only wanted the advertisement. */
struct push_request {
	struct push_commands commands;
	struct string_list capabilities; /* without "object-format" */
	struct string_list options;	 /* if "push-options" is among them */
	struct oid_list shallow;
};

/* Names are not checked. Refuses a push certificate, and a client under another hash. */
MUST_CHECK int push_request_read(struct push_request *out, struct wire *wire,
				 const struct vcs_hash *hash, struct vcs_error *err);
void push_request_put(struct wire *wire, const struct push_request *request,
		      const struct vcs_hash *hash);
void push_request_release(struct push_request *request);

/* Zero-initialise. */
struct push_report {
	char *unpack_failure; /* NULL if the pack was taken */
	struct push_commands results;
};

/* @text is what follows "option ". Unknown ones are passed over. False if it is malformed. */
bool push_result_take_option(struct push_command *result, struct span text,
			     const struct vcs_hash *hash);
/* Within a side band, give these a wire of its own that reads or writes that. */
MUST_CHECK int push_report_read(struct push_report *out, struct wire *wire,
				const struct vcs_hash *hash, struct vcs_error *err);
/* One line of a report, after the first; it has a NUL after it. */
MUST_CHECK int push_results_take_line(struct push_commands *results, const struct wire *wire,
				      struct packet line, const struct vcs_hash *hash,
				      struct vcs_error *err);
void push_report_put(struct wire *wire, const struct push_report *report, bool version_2,
		     const struct vcs_hash *hash);
void push_report_release(struct push_report *report);

#endif
