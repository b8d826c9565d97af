#ifndef OBJECTS_WORKTREE_COMMIT_MESSAGE_H
#define OBJECTS_WORKTREE_COMMIT_MESSAGE_H

/* Commit messages, tidied as git does when no editor is involved. */

#include "objects/repo/config/config.h"

struct cleanup {
	bool verbatim;
	const char *comment; /* lines that start with it are dropped; NULL keeps them */
};

/* From commit.cleanup and core.commentChar. */
MUST_CHECK int cleanup_from_config(struct cleanup *out, const struct config *config,
				   struct vcs_error *err);
/* Drops trailing blanks and surplus empty lines, and ends the last line. */
MUST_CHECK int message_clean(struct buffer *message, struct cleanup cleanup, struct vcs_error *err);
/* Fails with VCS_EINVALID if the cleaned @message says nothing or holds a NUL. */
MUST_CHECK int message_check(struct span message, struct cleanup cleanup, struct vcs_error *err);
/* Appends the first paragraph as one line. */
void message_subject(struct buffer *out, struct span message);

/* Whether a commit with this encoding, which may be empty, is in UTF-8. */
bool encoding_is_utf8(struct span name);
/* Appends @text, taking each byte that is not UTF-8 for Latin-1. */
void append_as_utf8(struct buffer *out, struct span text);

#endif
