#ifndef OBJECTS_CONVERT_STATE_REFS_H
#define OBJECTS_CONVERT_STATE_REFS_H

/* The refs and reflogs of the common directory or of one linked work tree. */

#include "objects/convert/state/optional_roots.h"
#include "objects/repo/refs/store.h"

/* Zero-initialise. */
struct state_refs {
	struct ref_store store;
	struct ref_list pseudorefs; /* of a reftable; set apart, since their objects may be gone */
	bool is_common;
};

/* Reads those of the work tree at @prefix, and adds their roots. */
MUST_CHECK int state_refs_read(struct state_refs *out, struct roots *roots, const char *prefix,
			       struct vcs_error *err);
/* Translates @refs and writes them into the work tree's new directory @dir. */
MUST_CHECK int state_refs_write(struct state_refs *refs, const struct job *job, const char *dir,
				const char *objects_dir, struct vcs_error *err);
void state_refs_release(struct state_refs *refs);

#endif
