#ifndef OBJECTS_CONVERT_INPLACE_ALTERNATES_H
#define OBJECTS_CONVERT_INPLACE_ALTERNATES_H

/* How a repository that was set aside finds the objects that it borrows. */

#include "objects/convert/inplace/repo_set.h"

#define ALTERNATES "objects/info/alternates"
/* Its paths would lead astray from a backup, which therefore gets another. */
#define KEPT_ALTERNATES ALTERNATES ".original"

/*
 * Appends the alternates @file of @member, as its backup needs them: absolute, except that the
 * store of another enlisted member is the one in the same backup.
 */
MUST_CHECK int borrowed_restate(struct buffer *out, const struct repo_set *repos,
				const struct member *member, const char *file,
				struct vcs_error *err);

#endif
