#ifndef OBJECTS_WORKTREE_PATTERN_H
#define OBJECTS_WORKTREE_PATTERN_H

/* The path patterns of ignore and attribute files. */

#include "lib/file.h"

struct pattern {
	char *glob;
	size_t base_size; /* of the directory, with its slash, whose file the pattern is in */
	bool negated;
	bool directories_only;
	bool anchored; /* it matches the path below that directory, not just the last component */
};

/* @out->glob is for free(). */
MUST_CHECK int pattern_parse(struct pattern *out, struct span text, size_t base_size,
			     struct vcs_error *err);
/* @path lies below the pattern's directory, and is relative to the work tree. */
bool pattern_matches(const struct pattern *pattern, const char *path, bool is_directory,
		     bool ignore_case);

/*
 * Replaces @out with a file of patterns, or with nothing if it is not there. As in git, a symbolic
 * link counts as not there if the file is one of the work tree's, @in_tree.
 */
MUST_CHECK int pattern_file_read(struct buffer *out, const char *path, bool in_tree,
				 struct vcs_error *err);
/* The next line that is neither blank nor a comment, without a carriage return. */
bool cursor_take_pattern_line(struct span *out, struct span *in);

struct config;
/* The file that the config @key names, or else @name in git's XDG directory; "" if there is none.
 */
MUST_CHECK int pattern_user_file(struct path *out, const struct config *config, const char *key,
				 const char *name, struct vcs_error *err);

#endif
