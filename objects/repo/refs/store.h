#ifndef OBJECTS_REPO_REFS_STORE_H
#define OBJECTS_REPO_REFS_STORE_H

/*
 * All the refs and reflogs that one directory holds: the common directory, or that of a linked
 * work tree. The refs are HEAD and those under "refs/"; a reftable also holds ORIG_HEAD and its
 * like, which are otherwise plain files.
 */

#include "objects/repo/refs/reflog.h"
#include "objects/repo/work_trees.h"

/* Zero-initialise. Both lists are sorted by name. */
struct ref_store {
	struct ref_list refs;
	struct reflog_list logs;
};

/* @repo gives the format, the hash and the config. */
MUST_CHECK int ref_store_read(struct ref_store *out, const char *dir, const struct vcs_repo *repo,
			      struct vcs_error *err);
/* The store of the work tree whose git directory is @git_dir, wherever @repo keeps its refs. */
MUST_CHECK int ref_store_read_work_tree(struct ref_store *out, const struct vcs_repo *repo,
					const char *git_dir, struct vcs_error *err);
/*
 * Writes @store, synced, into @dir, which has no refs yet and which nobody else can see. Tags'
 * peeled ids must be set. Only a common directory, @is_common, gets packed refs.
 */
MUST_CHECK int ref_store_write(const char *dir, bool is_common, const struct ref_store *store,
			       enum ref_format format, const struct vcs_hash *hash,
			       struct vcs_error *err);
void ref_store_release(struct ref_store *store);

#endif
