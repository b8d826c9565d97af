#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_MIRROR_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_MIRROR_H

#include "objects/bridge/client/transport.h"

/*
 * Makes the new directory @dir a bare repository under the hash of @remote, with the refs that
 * start with one of the @prefixes; NULL is HEAD, branches and tags. Nothing is translated, and
 * only the tips are known to be there. After a failure the caller removes @dir.
 * A URL that git has not seen should go through url_rewrite() first.
 */
MUST_CHECK int remote_mirror(const char *dir, const struct remote *remote,
			     const struct string_list *prefixes, struct vcs_error *err);
/* The same, with the refs that a conversion with the options @choice would take, if it can. */
MUST_CHECK int remote_mirror_chosen(const char *dir, const struct remote *remote,
				    const struct convert_options *choice, struct vcs_error *err);

/* Sorts the @refs that a peer has listed, and stores them in the new @repo that has their objects.
 */
MUST_CHECK int mirror_write_refs(struct vcs_repo *repo, struct ref_list *refs,
				 struct vcs_error *err);

#endif
