/* SipHash-2-4, its word written little-endian. */

#include "lib/hash/sip.h"

const struct vcs_hash siphash_algorithm = {
	.name = "siphash",
	.aliases = { "siphash-2-4" },
	.digest_size = 8,
	.flags = HASH_NEEDS_KEY,
	.limits = { .min_key_size = SIP_KEY_SIZE, .max_key_size = SIP_KEY_SIZE },
	.init = keyed_init,
	.init_params = sip_init,
	.update = sip24_update,
	.final = sip24_final,
	.kernels = sip_kernels,
	.kernel_count = ARRAY_SIZE(sip_kernels),
};
