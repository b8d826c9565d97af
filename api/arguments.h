#ifndef API_ARGUMENTS_H
#define API_ARGUMENTS_H

/* Checks of what a caller passes in, which the layers below take on trust. */

#include "lib/hash/hash.h"

#define END_OF_FIELD(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/*
 * Copies a struct that begins with its size, or zeroes @out if @in is NULL. @first_size is
 * where it ended when first released; fields that an older header lacks become zero. One from a
 * newer header passes as long as the fields that this version lacks are zero.
 */
MUST_CHECK int copy_sized(void *out, size_t size, size_t first_size, const void *in,
			  const char *type, struct vcs_error *err);
MUST_CHECK int check_flags(uint64_t flags, uint64_t known, struct vcs_error *err);
/* Both refuse NULL, which is what vcs_hash_by_name() makes of a typing error. */
MUST_CHECK int check_hash(const struct vcs_hash *hash, struct vcs_error *err);
MUST_CHECK int check_object_format(const struct vcs_hash *hash, struct vcs_error *err);
/* Turns a callback's non-zero @result into VCS_ECANCELLED. */
MUST_CHECK int check_callback(int result, struct vcs_error *err);

#endif
