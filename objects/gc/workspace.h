#ifndef OBJECTS_GC_WORKSPACE_H
#define OBJECTS_GC_WORKSPACE_H

/*
 * The exclusive right to repack, and a scratch directory that comes with it. Whatever is found in
 * there was left by a run that was killed.
 */

#include "lib/lock.h"
#include "objects/repo/repo.h"

/* Zero-initialise. */
struct gc_site {
	const struct vcs_repo *repo;
	const char *objects_dir;
	struct path pack_dir;
	struct path scratch; /* laid out as an objects directory */
	struct path scratch_pack_dir;
	struct dir_lock lock;
	struct locks keep; /* on the new pack */
	bool announced;	   /* gc.pid is ours */
};

MUST_CHECK int gc_site_enter(struct gc_site *site, const struct vcs_repo *repo,
			     struct vcs_error *err);
/* Makes the scratch directory afresh. `git prune` may remove it at any time. */
MUST_CHECK int gc_site_reset(struct gc_site *site, struct vcs_error *err);
/*
 * Moves the scratch pack @checksum among the repository's packs as *@name, and syncs that. It
 * has a .keep file from before git can list it until the site is left.
 */
MUST_CHECK int gc_site_publish(struct vcs_oid *name, struct gc_site *site,
			       const struct vcs_oid *checksum, struct vcs_error *err);
/* Removes the index @path, whose pack is gone, unless git has made that pack again by then. */
MUST_CHECK int gc_site_drop_index(const struct gc_site *site, const char *path,
				  struct vcs_error *err);
void gc_site_leave(struct gc_site *site);

#endif
