#ifndef OBJECTS_BRIDGE_CLIENT_HELPER_H
#define OBJECTS_BRIDGE_CLIENT_HELPER_H

/* The remote helper's conversation with git. See gitremote-helpers(7). */

#include "objects/bridge/client/transport.h"

/*
 * Serves @git until it hangs up. Set the @name, @url and @output of @remote. Its verbosity and
 * progress follow git's options, and the output should heed them. A failure that git was told of,
 * and reports itself, leaves @err without a message.
 */
MUST_CHECK int helper_run(struct wire *git, struct remote *remote, struct vcs_error *err);

#endif
