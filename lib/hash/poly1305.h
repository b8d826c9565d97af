#ifndef LIB_HASH_POLY1305_H
#define LIB_HASH_POLY1305_H

/* Arithmetic modulo p = 2^130 - 5. Nothing here branches on the key or the message. */

#include "lib/hash/keyed.h"

#define POLY_BLOCK_SIZE ((size_t)16)

__extension__ typedef unsigned __int128 poly_wide;

/* Partly reduced: @top, the bits from 128 up, stays below 8. */
struct poly_number {
	uint64_t low, high, top;
};

struct poly_chain {
	struct poly_number sum;
	uint64_t r[2];
};

static ALWAYS_INLINE struct poly_number poly_add(struct poly_number a, struct poly_number b)
{
	poly_wide addend = (poly_wide)b.high << 64 | b.low;
	poly_wide sum = ((poly_wide)a.high << 64 | a.low) + addend;

	return (struct poly_number){ (uint64_t)sum, (uint64_t)(sum >> 64),
				     a.top + b.top + (sum < addend) };
}

/* Folds the bits from 130 up back in, as 2^130 is 5. That leaves @top at most 4. */
static ALWAYS_INLINE struct poly_number poly_fold(struct poly_number a)
{
	struct poly_number excess = { .low = (a.top >> 2) * 5 };

	a.top &= 3;
	return poly_add(a, excess);
}

/* Clamping makes r[1] a multiple of 4, so r[1] * 2^128 is r[1] / 4 * 5. */
static ALWAYS_INLINE struct poly_number poly_multiply(struct poly_number a, const uint64_t r[2])
{
	uint64_t wrapped = r[1] + (r[1] >> 2);
	poly_wide low = (poly_wide)a.low * r[0] + (poly_wide)a.high * wrapped;
	poly_wide high = (poly_wide)a.low * r[1] + (poly_wide)a.high * r[0] +
			 (poly_wide)(a.top * wrapped) + (uint64_t)(low >> 64);

	return poly_fold((struct poly_number){ (uint64_t)low, (uint64_t)high,
					       a.top * r[0] + (uint64_t)(high >> 64) });
}

void poly1305_absorb_portable(void *chain, const uint8_t *blocks, size_t count);
void poly1305_absorb_avx2(void *chain, const uint8_t *blocks, size_t count);

#endif
