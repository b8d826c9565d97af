#ifndef OBJECTS_REPO_SHARED_H
#define OBJECTS_REPO_SHARED_H

#include "lib/sharing.h"
#include "objects/repo/config/config.h"

/* The modes that core.sharedRepository asks for. Under root, owners are kept too. */
MUST_CHECK int sharing_from_config(struct sharing *out, const struct config *config,
				   struct vcs_error *err);

#endif
