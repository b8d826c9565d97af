#ifndef OBJECTS_REPO_INCOMING_STRICT_H
#define OBJECTS_REPO_INCOMING_STRICT_H

/* What --strict adds: syntax, links, and the settings in .gitmodules. */

#include "objects/repo/incoming/admit.h"

/* What the objects that one thread saw expect of others; zero-initialise. */
struct expectations {
	struct oid_set of_type[VCS_OBJECT_TAG + 1];
	struct oid_set gitmodules;
};

/* The parents of the commits in @shallow need not exist. */
MUST_CHECK int strict_check_object(struct expectations *expected, const struct incoming_pack *in,
				   const struct walk_object *object, const struct oid_set *shallow,
				   struct vcs_error *err);
/* Once all objects are known. */
MUST_CHECK int strict_check_expectations(const struct expectations *expected,
					 const struct incoming_pack *in, struct vcs_error *err);
void expectations_release(struct expectations *expected);

#endif
