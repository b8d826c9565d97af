#ifndef OBJECTS_COMPARE_SUBMODULES_H
#define OBJECTS_COMPARE_SUBMODULES_H

#include "objects/compare/compare.h"

/*
 * Takes the gitlinks that @report has as unchecked, and compares their commits in the submodules
 * that hold them, with all that those reach. What it finds there takes their place.
 */
MUST_CHECK int compare_submodules(struct compare_report *report, const struct vcs_repo *old,
				  const struct vcs_repo *new, const struct compare_options *options,
				  struct vcs_error *err);

#endif
