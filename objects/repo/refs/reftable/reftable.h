#ifndef OBJECTS_REPO_REFS_REFTABLE_REFTABLE_H
#define OBJECTS_REPO_REFS_REFTABLE_REFTABLE_H

/* git's "reftable" format: refs and reflogs in a stack of sorted, immutable tables. */

#include "objects/repo/refs/backend.h"
#include "objects/repo/refs/reftable/stack.h"

extern const struct ref_backend reftable_backend;

MUST_CHECK int reftable_read_store(struct ref_store *out, const char *dir,
				   const struct vcs_hash *hash, struct vcs_error *err);
MUST_CHECK int reftable_write_store(const char *dir, bool is_common, const struct ref_store *store,
				    const struct vcs_hash *hash, struct vcs_error *err);
MUST_CHECK int reftable_update(struct ref_batch *batch, struct vcs_error *err);

#endif
