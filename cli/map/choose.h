#ifndef CLI_MAP_CHOOSE_H
#define CLI_MAP_CHOOSE_H

#include "objects/repo/repo.h"

/* The table that --compat names; without @compat, the only one. The repository owns it. */
MUST_CHECK int table_choose(const struct map_table **out, struct vcs_repo *repo,
			    const struct vcs_hash *compat, struct vcs_error *err);

/* Unless *@compat is set, sets it to the hash of the only table. */
MUST_CHECK int table_choose_hash(const struct vcs_hash **compat, struct vcs_repo *repo,
				 struct vcs_error *err);

/* For commands that take all tables by default: *@only is NULL if that means several. */
MUST_CHECK int table_choose_any(const struct map_set **maps, const struct map_table **only,
				struct vcs_repo *repo, const struct vcs_hash *compat,
				struct vcs_error *err);

#endif
