#include "lib/hash/highwayhash.h"

const struct vcs_hash highwayhash128_algorithm = {
	.name = "highwayhash128",
	.digest_size = 16,
	.flags = HASH_STEERABLE,
	HIGHWAY_FAMILY,
};
