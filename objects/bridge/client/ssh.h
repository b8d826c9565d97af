#ifndef OBJECTS_BRIDGE_CLIENT_SSH_H
#define OBJECTS_BRIDGE_CLIENT_SSH_H

#include "objects/bridge/client/transport.h"
#include "objects/bridge/wire/url.h"

/*
 * Appends the user's ssh command, with all its arguments up to the host. @sends_version asks it to
 * pass GIT_PROTOCOL on, if it can.
 */
MUST_CHECK int ssh_command(struct string_list *argv, const struct remote *remote,
			   const struct url *url, bool sends_version, struct vcs_error *err);

#endif
