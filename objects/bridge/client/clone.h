#ifndef OBJECTS_BRIDGE_CLIENT_CLONE_H
#define OBJECTS_BRIDGE_CLIENT_CLONE_H

/* A clone under way. It takes the hash that the helper advertises. */

#include "objects/bridge/client/transport.h"

/* git does not tell a helper before it connects, so this goes by the state of @repo. */
MUST_CHECK int clone_detect(bool *out, const struct vcs_repo *repo, const char *remote_name,
			    struct vcs_error *err);
/* Writes the hash into its config, and what later commands need to find @remote. Reopen @repo. */
MUST_CHECK int clone_configure(const struct vcs_repo *repo, const struct remote *remote,
			       struct vcs_error *err);

#endif
