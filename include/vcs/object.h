#ifndef VCS_OBJECT_H
#define VCS_OBJECT_H

#include "vcs/oid.h"
#include "vcs/repository.h"

VCS_BEGIN_DECLS

/** Room for any id in hexadecimal, with its NUL. */
#define VCS_OID_HEX_SIZE (2 * VCS_OID_MAX_SIZE + 1)

/** Write @id in lower case, as wide as the object format @hash makes it, and return @out. */
VCS_API char *vcs_oid_to_hex(char out[VCS_OID_HEX_SIZE], const struct vcs_oid *id,
			     const struct vcs_hash *hash);
/** Read one full id in either case. Fails with VCS_EINVALID. */
VCS_API int vcs_oid_from_hex(struct vcs_oid *out, const char *hex, const struct vcs_hash *hash,
			     struct vcs_error *err);

/**
 * Find the object that @revision names, as `vcs rev-parse` does: "HEAD~2", "v1.0^{tree}",
 * "main:README", or an id under the repository's hash or that of a table, in full or abbreviated.
 *
 * As in git, a full id need not name an object that exists.
 * Fails with VCS_ENOTFOUND, VCS_EAMBIGUOUS, or VCS_EINVALID for syntax that is not supported.
 */
VCS_API int vcs_revision_parse(struct vcs_oid *out, struct vcs_repository *repo,
			       const char *revision, struct vcs_error *err);

/**
 * Get an object's type and the size of its body; either output may be NULL.
 *
 * Reads fail with VCS_ENOTFOUND or VCS_ECORRUPT. They do not hash what they return.
 */
VCS_API int vcs_object_info(enum vcs_object_type *type, uint64_t *size, struct vcs_repository *repo,
			    const struct vcs_oid *id, struct vcs_error *err);

/**
 * Read an object whole. @type may be NULL.
 *
 * The caller releases *data with free(). A NUL follows its *size bytes.
 * A blob of 2 GiB or more fails with VCS_ELIMIT: stream it.
 */
VCS_API int vcs_object_read(void **data, size_t *size, enum vcs_object_type *type,
			    struct vcs_repository *repo, const struct vcs_oid *id,
			    struct vcs_error *err);

/** Receives the next piece of a body. It must not use the handle that is streaming. */
typedef int vcs_object_sink(void *payload, const void *data, size_t size);

/** Pass an object's body to @sink, in bounded memory unless it is stored as a delta. */
VCS_API int vcs_object_stream(struct vcs_repository *repo, const struct vcs_oid *id,
			      vcs_object_sink *sink, void *payload, struct vcs_error *err);

/** An object to hash or store. @data may be NULL if @size is 0. */
struct vcs_object {
	enum vcs_object_type type;
	const void *data;
	size_t size;
};

/**
 * Compute the ids of @count objects under @hash, as one batch, and store nothing.
 *
 * Under SHA-1, an object that is part of a collision attack gives VCS_ECONFLICT.
 * Fails with VCS_EINVALID for an unknown type, or if @hash is no object format.
 */
VCS_API int vcs_object_hash(struct vcs_oid *ids, const struct vcs_hash *hash,
			    const struct vcs_object *objects, size_t count, struct vcs_error *err);

/**
 * Hash @count objects as vcs_object_hash() does, and store them durably; many go into one pack.
 *
 * They enter each of the repository's tables, except for one that links to an absent object with
 * no known id. If a tree, commit or tag is malformed, this fails with VCS_EINVALID and stores
 * nothing. After other failures some may be stored, which does no harm.
 */
VCS_API int vcs_object_write(struct vcs_oid *ids, struct vcs_repository *repo,
			     const struct vcs_object *objects, size_t count, struct vcs_error *err);
/** The same for the regular file @path as a blob, unfiltered and in bounded memory. */
VCS_API int vcs_object_write_file(struct vcs_oid *out, struct vcs_repository *repo,
				  const char *path, struct vcs_error *err);

VCS_END_DECLS

#endif
