#ifndef CLI_SUPPORT_OPTIONS_H
#define CLI_SUPPORT_OPTIONS_H

/* Options as git takes them: --x=V, --x V, -xV, -x V, -abc, --no-x, in any place before "--". */

#include "lib/hash/hash.h"
#include "lib/text.h"

/* What an option takes, and so which of its pointers is set. */
enum option_kind {
	OPTION_END,
	OPTION_FLAG,	 /* nothing; .flag */
	OPTION_IN_ORDER, /* nothing; "--name" stays among the operands, where it stood */
	OPTION_TEXT,	 /* .text, or .list to allow repeating; likewise the next three */
	OPTION_FILE,
	OPTION_DIRECTORY,
	OPTION_REVISION,
	OPTION_ALGORITHM, /* any; .hash, or .list to allow "A,B" and repeating */
	OPTION_FORMAT,	  /* an algorithm that is an object format; likewise */
	OPTION_THREADS,	  /* .threads */
	OPTION_NUMBER,	  /* .number */
	OPTION_SIZE,	  /* .number */
	OPTION_CHOICE,	  /* .choice, an index into .choices */
};

/*
 * `{ 'b', "branch", OPTION_TEXT, .text = &opts.branch, .value_name = "NAME", .help = "..." }`
 *
 * The target's initial value is the default. The last use wins; --no-NAME zeroes the target.
 */
struct option {
	char letter;	  /* or 0 */
	const char *name; /* or NULL */
	enum option_kind kind;
	union {
		bool *flag;
		const char **text;
		const struct vcs_hash **hash;
		unsigned *threads;
		uint64_t *number;
		int *choice;
	};
	struct string_list *list;
	bool *given; /* for a flag that is on by default: set by an explicit --NAME */
	const char *const *choices; /* ends with NULL */
	const char *value_name;	    /* for help, where the kind's own will not do */
	const char *implied;	    /* makes "=VALUE" optional, and stands in for it */
	const char *alias;	    /* another long name */
	bool is_digits;		    /* "-5" gives it too */
	const char *help;
};

/* Options that read the same in every command. */
/* clang-format off */
#define JSON_OPTION(target) \
	{ 0, "json", OPTION_FLAG, .flag = (target), .help = "print the result as JSON" }
#define QUIET_OPTION(target) \
	{ 'q', "quiet", OPTION_FLAG, .flag = (target), .help = "print only warnings and errors" }
#define THREADS_OPTION(target) \
	{ 0, "threads", OPTION_THREADS, .threads = (target), \
	  .help = "use N threads (default: one for each CPU)" }
/* clang-format on */

struct arguments {
	char **operands; /* ends with NULL */
	size_t count;
	bool has_dashes;      /* "--" was given */
	size_t before_dashes; /* how many operands came before it; without it, all */
	bool wants_help;
};

/* Fills in the targets of @options. @words ends with NULL; the operands move to its front. */
MUST_CHECK int options_parse(struct arguments *out, const struct option *options, char **words,
			     struct vcs_error *err);
/* Frees the lists. */
void options_release(const struct option *options);

static inline bool option_takes_value(const struct option *option)
{
	return option->kind != OPTION_FLAG && option->kind != OPTION_IN_ORDER;
}

#endif
