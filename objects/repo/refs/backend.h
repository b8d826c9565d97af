#ifndef OBJECTS_REPO_REFS_BACKEND_H
#define OBJECTS_REPO_REFS_BACKEND_H

/* What a format for storing refs provides, and what it may use. */

#include "objects/repo/refs/refs.h"

struct ref_listing {
	const struct vcs_repo *repo;
	ref_damage_visitor *on_damage; /* NULL if damage ends the listing */
	void *context;
};

/* Names are checked before they get here. On failure the caller releases @out. */
struct ref_backend {
	/* Sets all but the name. A ref that is not there is VCS_ENOTFOUND, with any message. */
	int (*read)(struct ref *out, const struct vcs_repo *repo, const char *name,
		    struct vcs_error *err);
	int (*list)(struct ref_list *out, const struct ref_listing *listing, struct vcs_error *err);
	int (*write_initial)(const struct vcs_repo *repo, const struct ref_list *refs,
			     struct vcs_error *err);
};

extern const struct ref_backend files_backend;

/* Yields 0 if the listing goes on without @name. */
MUST_CHECK int ref_listing_report(const struct ref_listing *listing, const char *name,
				  const struct vcs_error *damage, struct vcs_error *err);

/* Takes @ref over, also on failure. A NULL name is a failed allocation. */
MUST_CHECK int ref_list_adopt(struct ref_list *list, struct ref *ref, struct vcs_error *err);
/* And free of repeats. */
bool ref_list_is_sorted(const struct ref_list *list);

#endif
