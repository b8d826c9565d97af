#ifndef OBJECTS_REPO_REFS_REFTABLE_OPERATIONS_H
#define OBJECTS_REPO_REFS_REFTABLE_OPERATIONS_H

/* The members of reftable_backend that have files of their own, and what they share. */

#include "objects/repo/refs/backend.h"
#include "objects/repo/refs/reftable/stack.h"

MUST_CHECK int reftable_read_store(struct ref_store *out, const char *dir,
				   const struct vcs_hash *hash, struct vcs_error *err);
MUST_CHECK int reftable_write_store(const char *dir, bool is_common, const struct ref_store *store,
				    const struct vcs_hash *hash, struct vcs_error *err);
MUST_CHECK int reftable_update(struct ref_batch *batch, struct vcs_error *err);

/* Appends the ref that @merge is at. A bad name or value is VCS_ECORRUPT. */
MUST_CHECK int reftable_collect_ref(struct ref_list *out, const struct reftable_merge *merge,
				    struct vcs_error *err);

#endif
