#ifndef LIB_HASH_KEYED_H
#define LIB_HASH_KEYED_H

/*
 * What SipHash and Poly1305 share. Their messages are often a few words long, so their streaming
 * is inline with a constant block size, rather than going through blocks.h.
 */

#include "lib/hash/hash.h"

#define KEYED_MAX_BLOCK_SIZE 32

/* See HASH_NEEDS_KEY. */
static const uint8_t keyed_fallback_key[32] = { 0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10,
						11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
						22, 23, 24, 25, 26, 27, 28, 29, 30, 31 };

/* The init() of an algorithm whose init_params() reads nothing but the key. */
static inline void keyed_init(struct hash_state *state)
{
	static const struct hash_params params = {
		.key = { keyed_fallback_key, sizeof(keyed_fallback_key) },
	};

	state->algorithm->init_params(state, &params);
}

/* Zero-initialise. */
struct keyed_tail {
	uint64_t total;
	uint8_t bytes[KEYED_MAX_BLOCK_SIZE]; /* what fills no block yet, then zeros */
};

typedef void keyed_absorb_fn(void *chain, const uint8_t *blocks, size_t count);

static ALWAYS_INLINE void keyed_update(void *chain, struct keyed_tail *tail, struct span in,
				       size_t block_size, keyed_absorb_fn *absorb)
{
	size_t held = tail->total % block_size;
	struct span part;

	tail->total += in.size;
	if (held && cursor_take(&part, &in, block_size - held)) {
		memcpy(tail->bytes + held, part.data, part.size);
		absorb(chain, tail->bytes, 1);
		memset(tail->bytes, 0, block_size);
		held = 0;
	}
	if (in.size >= block_size && cursor_take(&part, &in, in.size - in.size % block_size))
		absorb(chain, part.data, part.size / block_size);
	if (in.size)
		memcpy(tail->bytes + held, in.data, in.size);
}

#endif
