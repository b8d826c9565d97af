/* BLAKE2b (RFC 7693) from libb2, with 32 as its digest-length parameter. */

#include <blake2.h>

#include "lib/hash/hash.h"

_Static_assert(sizeof(blake2b_state) <= HASH_STATE_SIZE, "the state must fit");

static blake2b_state *context_of(struct hash_state *state)
{
	return (blake2b_state *)state->opaque;
}

static void init(struct hash_state *state)
{
	blake2b_init(context_of(state), state->algorithm->digest_size);
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	blake2b_update(context_of(state), data, size);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	blake2b_final(context_of(state), digest, state->algorithm->digest_size);
}

static const struct hash_kernel kernels[] = {
	{ .name = "libb2", .lanes = 1 },
};

const struct vcs_hash blake2b_algorithm = {
	.name = "blake2b",
	.alias = "blake2b-256",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
};
