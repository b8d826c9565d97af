#ifndef CLI_SUPPORT_COMMAND_H
#define CLI_SUPPORT_COMMAND_H

/* A command is data: parsing, help and completion all come from one struct. */

#include "cli/support/message.h"
#include "cli/support/options.h"

/* The sections of `vcs help`. */
enum topic {
	TOPIC_CONVERT,
	TOPIC_SERVE,
	TOPIC_HASHES,
	TOPIC_EVERYDAY,
	TOPIC_PLUMBING,
	TOPIC_COUNT,
};

#define ANY_NUMBER SIZE_MAX

/* Texts have no final newline, and their lines fit 80 columns. */
struct command {
	const char *name; /* "cat-file"; two words, as in "map export", put it in a group */
	enum topic topic;
	const char *summary;
	const char *usage; /* one form a line, each without "vcs NAME" */
	const char *description;
	const char *examples;	      /* shell lines and "# comments" */
	const struct option *options; /* ends with { 0 }; may be NULL */
	enum option_kind operands;    /* what to complete them as */
	size_t min_operands;
	size_t max_operands;

	/*
	 * Returns 0, STATUS_NO, usage_error() or an enum vcs_status. main() prints @err and picks
	 * the exit status; a command that has said everything itself leaves the message empty.
	 */
	int (*run)(const struct arguments *args, struct vcs_error *err);
};

/* Every command; NULL past the last. */
const struct command *command_at(size_t index);

/* The second word of a command in @group, or NULL if it is not in it. */
const char *command_in_group(const struct command *command, const char *group);
bool command_group_exists(const char *group);

/* Finds the command that @words start with, and says how many of them it took. */
MUST_CHECK int command_find(const struct command **out, size_t *taken, char *const *words,
			    size_t count, struct vcs_error *err);

#endif
