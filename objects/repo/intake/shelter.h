#ifndef OBJECTS_REPO_INTAKE_SHELTER_H
#define OBJECTS_REPO_INTAKE_SHELTER_H

/*
 * Guards new objects from `git repack -ad` and `git gc --prune=now` while nothing refers to them.
 * A pack has a .keep file meanwhile. A loose object can have no such guard, so a copy is held in
 * memory, as far as a limit allows, to be put back.
 */

#include "objects/repo/repo.h"
#include "objects/store/new_objects.h"

/* Zero-initialise. */
struct shelter {
	struct locks keep;
	struct new_objects copies;
};

MUST_CHECK int shelter_add(struct shelter *shelter, const struct object_job *job,
			   struct vcs_error *err);
/* Call it once refs or the index reach them. Packs those that a gc has pruned or still may. */
MUST_CHECK int shelter_restore(struct shelter *shelter, const struct vcs_repo *repo,
			       struct vcs_error *err);
void shelter_release(struct shelter *shelter);

#endif
