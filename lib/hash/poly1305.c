/* Poly1305 (RFC 8439). It authenticates only if each key serves one message. */

#include "lib/hash/poly1305.h"

#include "lib/hash/cpu.h"

#define KEY_SIZE 32

struct poly_state {
	struct poly_chain chain;
	struct poly_number mask;
	struct keyed_tail tail;
};

struct poly_calls {
	keyed_absorb_fn *absorb;
};

static struct poly_number load_number(const uint8_t *bytes, uint64_t top)
{
	return (struct poly_number){ load_le64(bytes), load_le64(bytes + 8), top };
}

void poly1305_absorb_portable(void *opaque, const uint8_t *blocks, size_t count)
{
	struct poly_chain *chain = opaque;
	struct poly_number sum = chain->sum;

	for (; count--; blocks += POLY_BLOCK_SIZE)
		sum = poly_multiply(poly_add(sum, load_number(blocks, 1)), chain->r);
	chain->sum = sum;
}

static void init_params(struct hash_state *state, const struct hash_params *params)
{
	struct poly_state *context = (struct poly_state *)state->opaque;
	struct poly_number r = load_number(params->key.data, 0);

	context->chain = (struct poly_chain){ .r = { r.low & 0x0ffffffc0fffffff,
						     r.high & 0x0ffffffc0ffffffc } };
	context->mask = load_number(params->key.data + POLY_BLOCK_SIZE, 0);
	context->tail = (struct keyed_tail){ 0 };
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct poly_state *context = (struct poly_state *)state->opaque;
	const struct poly_calls *calls = state->kernel->calls;

	keyed_update(&context->chain, &context->tail, span_of(data, size), POLY_BLOCK_SIZE,
		     calls->absorb);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	struct poly_state *context = (struct poly_state *)state->opaque;
	size_t held = context->tail.total % POLY_BLOCK_SIZE;
	struct poly_number sum = context->chain.sum;
	uint64_t exceeds;

	if (held) {
		context->tail.bytes[held] = 1;
		sum = poly_add(sum, load_number(context->tail.bytes, 0));
		sum = poly_multiply(sum, context->chain.r);
	}
	/* The sum is below 2p, and in the low 128 bits taking p away is adding 5. */
	exceeds = poly_add(sum, (struct poly_number){ .low = 5 }).top >> 2;
	sum = poly_add(sum, (struct poly_number){ .low = 5 * exceeds });
	sum = poly_add(sum, context->mask);
	store_le64(digest, sum.low);
	store_le64(digest + 8, sum.high);
}

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx2", 1, CPU_AVX2, .calls = &(const struct poly_calls){ poly1305_absorb_avx2 } },
#endif
	{ "portable", 1, 0, .calls = &(const struct poly_calls){ poly1305_absorb_portable } },
};

const struct vcs_hash poly1305_algorithm = {
	.name = "poly1305",
	.digest_size = POLY_BLOCK_SIZE,
	.flags = HASH_NEEDS_KEY,
	.limits = { .min_key_size = KEY_SIZE, .max_key_size = KEY_SIZE },
	.init = keyed_init,
	.init_params = init_params,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
};
