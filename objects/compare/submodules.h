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

/* Pairs of repositories that were compared, and may be each other's submodules. Zero-initialise. */
struct compared_set {
	struct compare_report **reports; /* borrowed */
	size_t count;
	size_t capacity;
	struct string_list paths[2];
};

MUST_CHECK int compared_set_add(struct compared_set *set, struct compare_report *report,
				const struct vcs_repo *old, const struct vcs_repo *new,
				struct vcs_error *err);
/* As compare_submodules() for each report. All that name one submodule share a reading of it. */
MUST_CHECK int compared_set_follow_gitlinks(struct compared_set *set,
					    const struct compare_options *options,
					    struct vcs_error *err);
void compared_set_release(struct compared_set *set);

#endif
