/* HalfSipHash-2-4: SipHash on 32-bit words, with 32 bits of output. */

#include "lib/hash/sip.h"

#define KEY_SIZE 8
#define WORD_SIZE sizeof(uint32_t)

struct half_sip {
	uint32_t v0, v1, v2, v3;
};

struct halfsip_state {
	struct half_sip sip;
	struct keyed_tail tail;
};

static ALWAYS_INLINE uint32_t rotate(uint32_t word, unsigned bits)
{
	return word << bits | word >> (32 - bits);
}

static ALWAYS_INLINE void half_round(struct half_sip *s)
{
	s->v0 += s->v1;
	s->v2 += s->v3;
	s->v1 = rotate(s->v1, 5) ^ s->v0;
	s->v3 = rotate(s->v3, 8) ^ s->v2;
	s->v0 = rotate(s->v0, 16) + s->v3;
	s->v2 += s->v1;
	s->v1 = rotate(s->v1, 13) ^ s->v2;
	s->v3 = rotate(s->v3, 7) ^ s->v0;
	s->v2 = rotate(s->v2, 16);
}

static ALWAYS_INLINE void absorb_word(struct half_sip *s, uint32_t word)
{
	s->v3 ^= word;
	half_round(s);
	half_round(s);
	s->v0 ^= word;
}

static void absorb(void *chain, const uint8_t *words, size_t count)
{
	struct half_sip s = *(struct half_sip *)chain;

	for (; count--; words += WORD_SIZE)
		absorb_word(&s, load_le32(words));
	*(struct half_sip *)chain = s;
}

static void init_params(struct hash_state *state, const struct hash_params *params)
{
	uint32_t k0 = load_le32(params->key.data), k1 = load_le32(params->key.data + WORD_SIZE);

	*(struct halfsip_state *)state->opaque =
		(struct halfsip_state){ .sip = { k0, k1, k0 ^ 0x6c796765, k1 ^ 0x74656462 } };
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct halfsip_state *context = (struct halfsip_state *)state->opaque;

	keyed_update(&context->sip, &context->tail, span_of(data, size), WORD_SIZE, absorb);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	const struct halfsip_state *context = (struct halfsip_state *)state->opaque;
	struct half_sip s = context->sip;

	absorb_word(&s, load_le32(context->tail.bytes) | (uint32_t)context->tail.total << 24);
	s.v2 ^= 0xff;
	for (int i = 0; i < 4; i++)
		half_round(&s);
	store_le32(digest, s.v1 ^ s.v3);
}

const struct vcs_hash halfsiphash_algorithm = {
	.name = "halfsiphash",
	.aliases = { "halfsiphash-2-4" },
	.digest_size = 4,
	.flags = HASH_NEEDS_KEY,
	.limits = { .min_key_size = KEY_SIZE, .max_key_size = KEY_SIZE },
	.init = keyed_init,
	.init_params = init_params,
	.update = update,
	.final = final,
	.kernels = sip_kernels,
	.kernel_count = ARRAY_SIZE(sip_kernels),
};
