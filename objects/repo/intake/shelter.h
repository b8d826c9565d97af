#ifndef OBJECTS_REPO_INTAKE_SHELTER_H
#define OBJECTS_REPO_INTAKE_SHELTER_H

/*
 * Guards new objects from `git repack -ad` and `git gc --prune=now` while nothing refers to them.
 * A pack has a .keep file meanwhile. A loose object can have no such guard, so a copy is held in
 * memory, as far as a limit allows, to be put back.
 */

#include "lib/lock.h"
#include "objects/repo/repo.h"

struct sheltered {
	struct vcs_oid id;
	enum vcs_object_type type;
	size_t start; /* in @bodies */
	size_t size;
};

/* Zero-initialise. */
struct shelter {
	struct locks keep;
	struct sheltered *objects;
	size_t count;
	size_t capacity;
	struct buffer bodies;
};

MUST_CHECK int shelter_add(struct shelter *shelter, const struct object_job *job,
			   struct vcs_error *err);
/* Call it once they are referred to. Packs those that were pruned, or that a running gc may yet. */
MUST_CHECK int shelter_restore(struct shelter *shelter, const struct vcs_repo *repo,
			       struct vcs_error *err);
void shelter_release(struct shelter *shelter);

#endif
