/* SipHash-2-4 with 128 bits of output. */

#include "lib/hash/sip.h"

const struct vcs_hash siphash128_algorithm = {
	.name = "siphash128",
	.aliases = { "siphash-2-4-128" },
	.digest_size = 16,
	.flags = HASH_NEEDS_KEY,
	.limits = { .min_key_size = SIP_KEY_SIZE, .max_key_size = SIP_KEY_SIZE },
	.init = keyed_init,
	.init_params = sip_init,
	.update = sip24_update,
	.final = sip24_final,
	.kernels = sip_kernels,
	.kernel_count = ARRAY_SIZE(sip_kernels),
};
