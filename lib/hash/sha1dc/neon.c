/* The collision detector in four NEON lanes. */

#include <arm_neon.h>

#include "lib/hash/sha1dc/four_lanes.h"

#define NEEDS CPU_NEON
#define SCREEN_NAME "neon"
#define SCREEN screen_neon

static ALWAYS_INLINE words shuffle_bytes(words x, uint32_t order)
{
	const words offsets = { 0, 4, 8, 12 };

	return (words)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)(offsets * 0x01010101 + order));
}

static ALWAYS_INLINE void store_bits(uint8_t *to, words bytes, unsigned bit)
{
	const uint8x16_t places = { 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128 };
	uint8x16_t bits = vtstq_u8((uint8x16_t)bytes, vdupq_n_u8((uint8_t)(1 << bit))) & places;

	to[0] = vaddv_u8(vget_low_u8(bits));
	to[1] = vaddv_u8(vget_high_u8(bits));
}

#include "lib/hash/sha1dc/template.h"
