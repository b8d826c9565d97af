/* HighwayHash-256. Object ids use the default key. */

#include "lib/hash/highwayhash.h"

const struct vcs_hash highwayhash_algorithm = {
	.name = "highwayhash",
	.aliases = { "highwayhash256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT | HASH_STEERABLE,
	HIGHWAY_FAMILY,
};
