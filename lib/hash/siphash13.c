/* SipHash-1-3, its word written little-endian. */

#include "lib/hash/sip.h"

const struct vcs_hash siphash13_algorithm = {
	.name = "siphash13",
	.digest_size = 8,
	.flags = HASH_NEEDS_KEY,
	.limits = { .min_key_size = SIP_KEY_SIZE, .max_key_size = SIP_KEY_SIZE },
	.init = keyed_init,
	.init_params = sip_init,
	.update = sip13_update,
	.final = sip13_final,
	.kernels = sip_kernels,
	.kernel_count = ARRAY_SIZE(sip_kernels),
};
