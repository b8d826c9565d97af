#ifndef OBJECTS_REPO_GC_SITE_H
#define OBJECTS_REPO_GC_SITE_H

/*
 * The exclusive right to repack, and a scratch directory that comes with it. Whatever is found in
 * there was left by a run that was killed.
 */

#include "lib/lock.h"
#include "objects/repo/repo.h"

/* Zero-initialise. */
struct gc_site {
	const char *objects_dir;
	struct path pack_dir;
	struct path scratch;	      /* laid out as an objects directory */
	struct path scratch_pack_dir; /* made when it is first needed */
	struct path pid_file;
	struct dir_lock lock;
	bool announced; /* @pid_file is ours */
};

/* VCS_ELOCKED if gc.pid names a process that may be alive. */
MUST_CHECK int gc_check_not_running(const char *common_dir, struct vcs_error *err);

MUST_CHECK int gc_site_enter(struct gc_site *site, const struct vcs_repo *repo,
			     struct vcs_error *err);
/* Moves the scratch pack @name, as in "pack-1234", among the repository's packs, and syncs that. */
MUST_CHECK int gc_site_publish(const struct gc_site *site, const char *name, struct vcs_error *err);
/* As file_replace(), but being killed leaves no lock behind. */
MUST_CHECK int gc_site_replace(const struct gc_site *site, const char *path, struct span contents,
			       struct vcs_error *err);
void gc_site_leave(struct gc_site *site);

#endif
