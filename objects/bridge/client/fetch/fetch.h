#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_FETCH_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_FETCH_H

/*
 * The remote helper's side of a fetch. An own id is known only once the object is here, so the
 * download happens when git lists the refs. It then finds that it has everything.
 */

#include "objects/bridge/client/fetch/upstream.h"

/* Plays @upstream, which has another hash than @repo, to @git, whose "connect" has been answered.
 */
MUST_CHECK int helper_serve_fetch(struct wire *git, struct vcs_repo *repo,
				  struct upstream *upstream, bool is_clone, struct vcs_error *err);
/* The error for --depth and its like. */
MUST_CHECK int fetch_refuse_depth(struct vcs_error *err);

#endif
