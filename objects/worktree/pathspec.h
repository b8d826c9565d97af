#ifndef OBJECTS_WORKTREE_PATHSPEC_H
#define OBJECTS_WORKTREE_PATHSPEC_H

/* The paths that a command is limited to: files, directories or globs, as git takes them. */

#include "objects/repo/repo.h"

struct pathspec_item {
	const char *typed;
	char *path;	     /* relative to the work tree; "" is all of it */
	size_t literal_size; /* before the first wildcard */
	bool below_only;     /* typed with a final slash, though it is no directory */
	bool excludes;
	bool matched;
};

/* Zero-initialised, it matches everything. */
struct pathspec {
	struct pathspec_item *items;
	size_t count;
};

/* @words are relative to the current directory, and are borrowed. ":/" and ":!" are understood. */
MUST_CHECK int pathspec_parse(struct pathspec *out, const struct vcs_repo *repo, char *const *words,
			      size_t count, struct vcs_error *err);
void pathspec_release(struct pathspec *pathspec);

bool pathspec_matches(const struct pathspec *pathspec, const char *path);
/* The same, noting which items matched. */
bool pathspec_note_match(struct pathspec *pathspec, const char *path);
/* Whether anything below @dir, which ends in a slash, could match. */
bool pathspec_may_match_below(const struct pathspec *pathspec, const char *dir);
/* Fails with VCS_ENOTFOUND, naming the first item that no noted path matched. */
MUST_CHECK int pathspec_check_matched(const struct pathspec *pathspec, struct vcs_error *err);

#endif
