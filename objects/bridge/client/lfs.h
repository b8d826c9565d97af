#ifndef OBJECTS_BRIDGE_CLIENT_LFS_H
#define OBJECTS_BRIDGE_CLIENT_LFS_H

/* git-lfs cannot derive its server from a helper's URL, so remote.NAME.lfsurl has to name it. */

#include "objects/bridge/client/transport.h"

/* Warns, with the remedy, if @repo holds LFS files and nothing names the server of @remote. */
void lfs_check_server(const struct vcs_repo *repo, const struct remote *remote);

#endif
