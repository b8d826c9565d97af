#ifndef CLI_MAP_CHOOSE_H
#define CLI_MAP_CHOOSE_H

#include "objects/repo/repo.h"

/* The table that --compat names; without @compat, the only one. The repository owns it. */
MUST_CHECK int table_choose(const struct map_table **out, struct vcs_repo *repo,
			    const struct vcs_hash *compat, struct vcs_error *err);

#endif
