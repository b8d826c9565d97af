#ifndef CLI_CHECKSUM_CHECK_H
#define CLI_CHECKSUM_CHECK_H

#include "lib/hash/hash.h"

struct check_options {
	const struct vcs_hash *algorithm; /* of lines without a tag */
	struct hash_params params;
	unsigned threads;
	bool stdin_holds_key;
	bool zero;
	bool quiet;
	bool status;
	bool strict;
	bool warn;
	bool ignore_missing;
	bool detect_collisions;
};

/* Checks the files that the list at @path names. STATUS_NO means that it has said what is wrong. */
MUST_CHECK int check_list(const char *path, const struct check_options *options,
			  struct vcs_error *err);

#endif
