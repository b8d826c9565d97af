#include "lib/hash/highwayhash.h"

const struct vcs_hash highwayhash64_algorithm = {
	.name = "highwayhash64",
	.digest_size = 8,
	.flags = HASH_STEERABLE,
	HIGHWAY_FAMILY,
};
