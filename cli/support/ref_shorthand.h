#ifndef CLI_SUPPORT_REF_SHORTHAND_H
#define CLI_SUPPORT_REF_SHORTHAND_H

#include "lib/file.h"
#include "objects/repo/repo.h"

/*
 * The shortest name that can mean only the ref that @text leads to, through symbolic refs:
 * "main" for "HEAD", or "heads/main" if a tag has that name too. VCS_ENOTFOUND if it is no ref.
 */
MUST_CHECK int ref_shorthand_canonical(struct path *out, const struct vcs_repo *repo,
				       const char *text, struct vcs_error *err);

#endif
