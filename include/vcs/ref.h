#ifndef VCS_REF_H
#define VCS_REF_H

#include "vcs/oid.h"
#include "vcs/repository.h"

VCS_BEGIN_DECLS

/* Names are in full: "HEAD", "refs/heads/main". Both files and reftable work. */

/**
 * Read a ref without following it. Fails with VCS_ENOTFOUND.
 *
 * A symbolic ref gives a *target, which the caller releases with free(), and a zero *id.
 * Any other gives its *id and a NULL *target.
 */
VCS_API int vcs_ref_read(struct vcs_oid *id, char **target, struct vcs_repository *repo,
			 const char *name, struct vcs_error *err);
/** Follow symbolic refs to an id. Fails with VCS_ENOTFOUND, also for an unborn branch. */
VCS_API int vcs_ref_resolve(struct vcs_oid *out, struct vcs_repository *repo, const char *name,
			    struct vcs_error *err);

/** Receives what vcs_ref_read() would give, borrowed. It may use the repository. */
typedef int vcs_ref_visitor(void *payload, const char *name, const struct vcs_oid *id,
			    const char *target);

/** Visit, by name, the refs under "refs/" that start with @prefix, as they were at the call. */
VCS_API int vcs_ref_each(struct vcs_repository *repo, const char *prefix, vcs_ref_visitor *visit,
			 void *payload, struct vcs_error *err);

/**
 * Set the ref at which @name's symbolic refs end to @new_id, durably; a zero id deletes it.
 *
 * Unless @old_id is NULL the ref must have that value, or for a zero id not exist; otherwise this
 * fails with VCS_ECONFLICT. @message, for the reflog, may be NULL. Also fails with VCS_ELOCKED,
 * with VCS_ENOTFOUND if there is no such object, and with VCS_EINVALID for a bad name or for a
 * branch that would name no commit.
 */
VCS_API int vcs_ref_update(struct vcs_repository *repo, const char *name,
			   const struct vcs_oid *new_id, const struct vcs_oid *old_id,
			   const char *message, struct vcs_error *err);
/** Make @name a symbolic ref to @target, which is under "refs/" and need not exist. */
VCS_API int vcs_ref_set_symbolic(struct vcs_repository *repo, const char *name, const char *target,
				 const char *message, struct vcs_error *err);

VCS_END_DECLS

#endif
