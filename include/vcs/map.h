#ifndef VCS_MAP_H
#define VCS_MAP_H

#include "vcs/oid.h"
#include "vcs/repository.h"

VCS_BEGIN_DECLS

/** A translation table as it was when opened. It may outlive the repository's handle. */
struct vcs_map;

/**
 * Open the translation table of @repo for @other.
 *
 * The caller releases *out with vcs_map_free(). Lookups may run concurrently.
 * Fails with VCS_ENOTFOUND or VCS_ECORRUPT; @err names the file.
 */
VCS_API int vcs_map_open(struct vcs_map **out, struct vcs_repository *repo,
			 const struct vcs_hash *other, struct vcs_error *err);
/** Release a table. */
VCS_API void vcs_map_free(struct vcs_map *map);

/** Look up the other id of the repository's @own id. VCS_ENOTFOUND if none is recorded. */
VCS_API int vcs_map_to_other(struct vcs_oid *out, const struct vcs_map *map,
			     const struct vcs_oid *own, struct vcs_error *err);
/** The reverse. */
VCS_API int vcs_map_to_own(struct vcs_oid *out, const struct vcs_map *map,
			   const struct vcs_oid *other, struct vcs_error *err);

/**
 * Translate the object @id to @hash: from the table, or by translating what git has added since.
 *
 * Writes nothing. Fails with VCS_ENOTFOUND if there is no such object or no table for @hash, and
 * with VCS_ECHOICE if the id depends on an absent commit whose own is not recorded.
 */
VCS_API int vcs_map_derive(struct vcs_oid *out, struct vcs_repository *repo,
			   const struct vcs_oid *id, const struct vcs_hash *hash,
			   struct vcs_error *err);

VCS_END_DECLS

#endif
