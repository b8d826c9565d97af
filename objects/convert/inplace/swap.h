#ifndef OBJECTS_CONVERT_INPLACE_SWAP_H
#define OBJECTS_CONVERT_INPLACE_SWAP_H

/*
 * Replaces the selected git directories of a set so that git never sees a mixture:
 *
 *  1. Each gets a guard in place of its config, and git declines to open it.
 *  2. If none has changed since it was selected, the journal is written. From here on the next
 *     run finishes a swap that was killed. One that fails is rolled back, until step 4 has begun.
 *  3. The old files move out and the new ones in. HEAD, "objects" and "refs" are never missing,
 *     or git would pass over this repository and find one around it.
 *  4. Each gets its new config.
 */

#include "objects/convert/inplace/repo_set.h"

/* Directories are relative to the top repository, and are laid out like it. */
struct swap {
	enum journal_kind kind;
	const char *incoming; /* holds the new files, and is used up */
	const char *keep_in;  /* the old repository goes here, under the next number */
};

/* Refuses what a rename could not move, or what other repositories may share. */
MUST_CHECK int swap_check_movable(const struct repo_set *repos, const struct git_dir *git_dir,
				  struct vcs_error *err);
/* Writes @config, the empty folders, and the links to the work trees of @git_dir into @dir. */
MUST_CHECK int swap_write_skeleton(const char *dir, const struct git_dir *git_dir,
				   struct span config, struct vcs_error *err);
/* Takes steps 1 and 2. repo_set_finish_swap() then takes the others, or takes these back. */
MUST_CHECK int swap_commit(const struct repo_set *repos, const struct swap *swap,
			   struct vcs_error *err);
/* Calls repo_set_finish_swap() even if @rc, the result so far, is a failure. Returns the first. */
MUST_CHECK int swap_conclude(struct repo_set *repos, int rc, struct vcs_error *err);

#endif
