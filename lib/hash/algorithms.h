#ifndef LIB_HASH_ALGORITHMS_H
#define LIB_HASH_ALGORITHMS_H

#include "lib/hash/hash.h"

/* The registry, in the order it is shown. NAME.c defines NAME_algorithm. */
#define EACH_ALGORITHM(X) \
	X(sha1)           \
	X(sha256)         \
	X(blake2b)        \
	X(highwayhash)

#define DECLARE_ALGORITHM(name) extern const struct vcs_hash name##_algorithm;
EACH_ALGORITHM(DECLARE_ALGORITHM)

#endif
