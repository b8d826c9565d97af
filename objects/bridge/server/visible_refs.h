#ifndef OBJECTS_BRIDGE_SERVER_VISIBLE_REFS_H
#define OBJECTS_BRIDGE_SERVER_VISIBLE_REFS_H

/* Which refs a service shows: git's hideRefs settings and GIT_NAMESPACE. */

#include "objects/repo/refs/refs.h"

/* Zero-initialise. Names in the calls below are the client's, without @prefix. */
struct ref_visibility {
	char *prefix; /* "refs/namespaces/NAME/" for each level of the namespace, or "" */
	struct string_list patterns;
};

/* @section is "uploadpack" or "receive". */
MUST_CHECK int ref_visibility_load(struct ref_visibility *out, const struct vcs_repo *repo,
				   const char *section, struct vcs_error *err);
void ref_visibility_release(struct ref_visibility *visibility);

bool ref_is_hidden(const struct ref_visibility *visibility, const char *name);

/*
 * Appends the namespace's refs to @visible or to @hidden, which may be NULL. They are sorted, so
 * HEAD comes first, and have own ids. A symbolic ref has its id too, and as its target the end
 * of its chain, unless that is outside the namespace. Dangling ones are left out, except that an
 * unborn HEAD is listed with a zero id.
 */
MUST_CHECK int visible_refs_list(struct ref_list *visible, struct ref_list *hidden,
				 const struct ref_visibility *visibility,
				 const struct vcs_repo *repo, struct vcs_error *err);

#endif
