#ifndef OBJECTS_MAP_BORROW_H
#define OBJECTS_MAP_BORROW_H

/*
 * A fork's tables may include those of its lenders, the repositories that its alternates belong to.
 * map_set_open() then opens them all.
 */

#include "objects/map/writer.h"

/* Appends the common directory of each lender of the repository at @common_dir, nearest first. */
MUST_CHECK int map_list_lenders(struct string_list *out, const char *common_dir,
				struct vcs_error *err);
/* Whether the repository at @common_dir reads its lenders' tables. */
MUST_CHECK int map_is_borrowing(bool *out, const char *common_dir, struct vcs_error *err);
/*
 * Makes it do so. Of the tables @lent, it gets its own copy of what the objects cannot give back:
 * absent commits' ids and originals. Calling it again adds those that are new.
 */
MUST_CHECK int map_borrow(const char *common_dir, const struct sharing *sharing,
			  const struct map_set *lent, struct vcs_error *err);

#endif
