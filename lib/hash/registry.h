#ifndef LIB_HASH_REGISTRY_H
#define LIB_HASH_REGISTRY_H

#include "lib/hash/hash.h"

/* Translation tables record this much of a name, and a NUL. */
#define HASH_MAX_NAME_LENGTH 31

/*
 * Adds @algorithm, which must last for good, after the built-in ones. Any thread may call it.
 * Fails with VCS_EINVALID, VCS_EEXISTS or VCS_ELIMIT.
 */
MUST_CHECK int hash_register(const struct vcs_hash *algorithm, struct vcs_error *err);

#endif
