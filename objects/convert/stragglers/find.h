#ifndef OBJECTS_CONVERT_STRAGGLERS_FIND_H
#define OBJECTS_CONVERT_STRAGGLERS_FIND_H

/* For objects/convert/stragglers/ alone. */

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
	struct string_list formers; /* the kept repositories that use @hash, oldest first */
	struct string_list paths[STRAGGLER_KINDS]; /* within the common directory */
	size_t count;
	struct string_list locks; /* those met on the way, likewise */
	bool pending;		  /* PENDING_DIR exists */
};

MUST_CHECK int stragglers_find(struct stragglers *out, const struct vcs_repo *repo,
			       struct vcs_error *err);
void stragglers_release(struct stragglers *found);
/* Appends the repositories under @hash that were kept when the one in @common_dir replaced them. */
MUST_CHECK int list_formers(struct string_list *out, const char *common_dir,
			    const struct vcs_hash *hash, struct vcs_error *err);

/* Makes PENDING_DIR, or goes on with it, and moves the objects and caches of @found there. */
MUST_CHECK int pending_fill(struct path *out, const struct vcs_repo *repo,
			    const struct stragglers *found, struct vcs_error *err);
/* Saves what the file @name holds before it is replaced. */
MUST_CHECK int pending_keep(const char *pending, const char *name, struct span contents,
			    struct vcs_error *err);
/* Appends the objects of its @odb that it does not borrow. */
MUST_CHECK int pending_list_objects(struct oid_list *out, struct odb *odb, struct vcs_error *err);
/* Gives it the first free number. */
MUST_CHECK int pending_finish(struct path *kept, const struct vcs_repo *repo,
			      struct vcs_error *err);

/* Replaces *@id, which is not zero. @ref holds it, and is empty if it is only remembered. */
typedef int id_renamer(struct vcs_oid *id, void *context, struct span ref, struct vcs_error *err);

struct id_rewriter {
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	id_renamer *rename;
	void *context;
};

/* Whether any line of @text starts with an id of @hash. */
bool text_has_ids(struct span text, const struct vcs_hash *hash);
/* These replace @out with the file @path, which holds @in, under the new hash. */
MUST_CHECK int rewrite_text(struct buffer *out, struct span in, const char *path,
			    const struct id_rewriter *rewriter, struct vcs_error *err);
MUST_CHECK int rewrite_reftable(struct buffer *out, struct span in, const char *path,
				const struct id_rewriter *rewriter, struct vcs_error *err);

#endif
