/* HighwayHash with NEON. */

#include <arm_neon.h>

#include "lib/hash/highwayhash.h"

#define TARGET

typedef uint64x2_t vector;

static TARGET ALWAYS_INLINE vector load_vector(const uint8_t *bytes)
{
	return vreinterpretq_u64_u8(vld1q_u8(bytes));
}

/* The low half of each word of @a times the high half of that of @b. */
static TARGET ALWAYS_INLINE vector multiply(vector a, vector b)
{
	return vmull_u32(vmovn_u64(a), vshrn_n_u64(b, 32));
}

static TARGET ALWAYS_INLINE vector zip(vector words)
{
	return vreinterpretq_u64_u8(
		vqtbl1q_u8(vreinterpretq_u8_u64(words), (uint8x16_t){ HIGHWAY_ZIPPER }));
}

static TARGET ALWAYS_INLINE vector swap_halves(vector words)
{
	return vreinterpretq_u64_u32(vrev64q_u32(vreinterpretq_u32_u64(words)));
}

#include "lib/hash/simd/highwayhash_halves.h"

TARGET void highwayhash_compress_neon(void *const chains[], const uint8_t *const blocks[],
				      size_t count)
{
	compress_halves(chains[0], blocks[0], count);
}

TARGET void highwayhash_stir_neon(void *chain, unsigned rounds)
{
	stir_halves(chain, rounds);
}
