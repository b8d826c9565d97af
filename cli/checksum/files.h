#ifndef CLI_CHECKSUM_FILES_H
#define CLI_CHECKSUM_FILES_H

/* Hashes many files in parallel, and reports on them in order. */

#include "cli/checksum/list.h"

struct sum_file {
	char *name;	     /* "-" is standard input */
	struct checksum sum; /* the algorithm and length to use, and any digest expected */
};

struct sum_result {
	struct checksum sum;
	int rc;
	const char *failure; /* the message, if @rc is not 0 */
};

struct sum_job {
	const struct sum_file *files;
	size_t count;
	unsigned threads;
	struct hash_params params; /* but for the length */
	/* Called for one file at a time. What it appends to @out goes to stdout. */
	void (*report)(void *context, struct buffer *out, const struct sum_file *file,
		       const struct sum_result *result);
	void *context;
	bool detect_collisions; /* under SHA-1; the result of an attack is VCS_ECONFLICT */
};

/* Starts the hash that @sum calls for. Fails with VCS_EINVALID if @params do not suit it. */
MUST_CHECK int sum_start(struct hash_state *state, const struct checksum *sum,
			 struct hash_params params, struct vcs_error *err);

/* A file that cannot be read is reported, and is no failure here. */
MUST_CHECK int sum_files(const struct sum_job *job, struct vcs_error *err);

static inline bool names_stdin(const char *name)
{
	return !strcmp(name, "-");
}

#endif
