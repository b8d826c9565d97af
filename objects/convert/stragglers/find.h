#ifndef OBJECTS_CONVERT_STRAGGLERS_FIND_H
#define OBJECTS_CONVERT_STRAGGLERS_FIND_H

/* Finds stragglers, and the kept repositories that their objects may depend on. */

#include "lib/file.h"
#include "objects/convert/stragglers/stragglers.h"

/* Each run leaves the originals in a numbered repository under the old hash. */
#define STRAGGLERS_DIR "vcs/stragglers"
/* Its name until the run has finished. */
#define PENDING_DIR STRAGGLERS_DIR "/pending"

enum straggler_kind {
	STRAGGLER_OBJECTS, /* a loose object, a file of a pack, or a whole quarantine */
	STRAGGLER_CACHE,   /* a commit graph or multi-pack index, which git can do without */
	STRAGGLER_TEXT,	   /* lines that start with ids: refs, reflogs and their like */
	STRAGGLER_REFTABLE,
	STRAGGLER_INDEX,
	STRAGGLER_KINDS,
};

/* Zero-initialise. */
struct stragglers {
	const struct vcs_hash *hash;
	struct string_list backups; /* the kept repositories that use @hash, oldest first */
	struct string_list paths[STRAGGLER_KINDS]; /* within the common directory */
	size_t count;
	struct string_list locks; /* those met on the way, likewise */
	bool pending;		  /* PENDING_DIR exists */
};

MUST_CHECK int stragglers_find(struct stragglers *out, const struct vcs_repo *repo,
			       struct vcs_error *err);
void stragglers_release(struct stragglers *found);
/* Appends the repositories under @hash that were kept when the one in @common_dir replaced them. */
MUST_CHECK int list_backups(struct string_list *out, const char *common_dir,
			    const struct vcs_hash *hash, struct vcs_error *err);

#endif
