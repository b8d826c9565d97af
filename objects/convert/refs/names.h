#ifndef OBJECTS_CONVERT_REFS_NAMES_H
#define OBJECTS_CONVERT_REFS_NAMES_H

/* Which refs are about other objects' ids, at the top or in a namespace. */

#include "objects/format/oid.h"

#define REPLACE_PREFIX "refs/replace/"

/* What is left of @name after any number of "refs/namespaces/NAME/". */
const char *ref_name_in_namespace(const char *name);
struct span ref_span_in_namespace(struct span name);
bool ref_name_holds_notes(const char *name);

/* Whether @name is that of a replace ref under @hash, and for which object. */
bool replace_ref_target(struct vcs_oid *out, const char *name, const struct vcs_hash *hash);
/*
 * For free(): the name under @hash of the replace ref @name, which is for @old_id. @new_id is NULL
 * if nothing is known of that object. NULL on failure.
 */
char *replace_ref_renamed(const char *name, const struct vcs_oid *old_id,
			  const struct vcs_oid *new_id, const struct vcs_hash *hash);

#endif
