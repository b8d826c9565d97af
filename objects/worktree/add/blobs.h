#ifndef OBJECTS_WORKTREE_ADD_BLOBS_H
#define OBJECTS_WORKTREE_ADD_BLOBS_H

/* Turns files of the work tree into objects and index entries, on all threads. */

#include "lib/parallel.h"
#include "objects/worktree/worktree.h"

/* From this many new objects on, one pack is cheaper than a synced file for each. */
#define RECORD_PACK_THRESHOLD 64

/*
 * Fills in each of @entries from the file, link or nested repository at its path. Unless @dry_run,
 * the blobs are durable when this returns. @progress may be NULL.
 */
MUST_CHECK int record_blobs(struct index_entry *entries, size_t count, struct worktree *tree,
			    bool dry_run, const struct progress *progress, struct vcs_error *err);

/* Fails with VCS_EINVALID if git would refuse to have @entry in its index. */
MUST_CHECK int record_check_path(const struct index_entry *entry, struct vcs_error *err);

#endif
