#ifndef OBJECTS_GC_WORKSPACE_H
#define OBJECTS_GC_WORKSPACE_H

/*
 * The exclusive right to repack, and a scratch directory that comes with it. Whatever is found in
 * there was left by a run that was killed.
 */

#include "lib/lock.h"
#include "objects/repo/repo.h"

/* Zero-initialise. */
struct gc_workspace {
	const struct vcs_repo *repo;
	const char *objects_dir;
	struct path pack_dir;
	struct path scratch; /* laid out as an objects directory */
	struct path scratch_pack_dir;
	struct dir_lock lock;
	struct locks keep; /* on the new pack */
	bool announced;	   /* gc.pid is ours */
};

MUST_CHECK int gc_workspace_enter(struct gc_workspace *workspace, const struct vcs_repo *repo,
				  struct vcs_error *err);
/* Makes the scratch directory afresh. `git prune` may remove it at any time. */
MUST_CHECK int gc_workspace_reset(struct gc_workspace *workspace, struct vcs_error *err);
/*
 * Moves the scratch pack @checksum among the repository's packs as *@name, and syncs that. It
 * has a .keep file from before git can list it until the workspace is left.
 */
MUST_CHECK int gc_workspace_publish(struct vcs_oid *name, struct gc_workspace *workspace,
				    const struct vcs_oid *checksum, struct vcs_error *err);
/* Removes the index @path, whose pack is gone, unless git has made that pack again by then. */
MUST_CHECK int gc_workspace_drop_index(const struct gc_workspace *workspace, const char *path,
				       struct vcs_error *err);
void gc_workspace_leave(struct gc_workspace *workspace);

#endif
