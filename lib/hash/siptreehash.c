/* Google's SipTreeHash: four interleaved lanes of SipHash-2-4. */

#include "lib/hash/sip.h"

const struct vcs_hash siptreehash_algorithm = {
	.name = "siptreehash",
	.aliases = { "siptreehash-2-4" },
	.digest_size = 8,
	.flags = HASH_NEEDS_KEY,
	.limits = { .min_key_size = SIP_TREE_KEY_SIZE, .max_key_size = SIP_TREE_KEY_SIZE },
	.init = keyed_init,
	.init_params = sip_tree_init,
	.update = sip_tree24_update,
	.final = sip_tree24_final,
	.kernels = sip_tree_kernels,
	.kernel_count = ARRAY_SIZE(sip_tree_kernels),
};
