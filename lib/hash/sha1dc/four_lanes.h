/* What template.h needs for four lanes and can be said in the compiler's own vectors. */

#include <string.h>

#include "lib/hash/simd/kernels.h"

#define TARGET
#define LANES 4

typedef uint32_t words __attribute__((vector_size(16)));

static ALWAYS_INLINE words rotate_right(words x, unsigned bits)
{
	return x >> bits | x << (32 - bits);
}

static ALWAYS_INLINE void transpose(words out[4], const words in[4])
{
	words low01 = SHUFFLE(in[0], in[1], 0, 4, 1, 5), high01 = SHUFFLE(in[0], in[1], 2, 6, 3, 7);
	words low23 = SHUFFLE(in[2], in[3], 0, 4, 1, 5), high23 = SHUFFLE(in[2], in[3], 2, 6, 3, 7);

	out[0] = SHUFFLE(low01, low23, 0, 1, 4, 5);
	out[1] = SHUFFLE(low01, low23, 2, 3, 6, 7);
	out[2] = SHUFFLE(high01, high23, 0, 1, 4, 5);
	out[3] = SHUFFLE(high01, high23, 2, 3, 6, 7);
}

static ALWAYS_INLINE void load_lanes(words *out, const uint8_t *const from[LANES], size_t offset,
				     size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 4) {
		words rows[LANES];

		UNROLLED
		for (size_t i = 0; i < LANES; i++)
			memcpy(&rows[i], from[i] + offset + 4 * at, sizeof(words));
		transpose(out + at, rows);
	}
}

static ALWAYS_INLINE void store_lanes(void *const to[LANES], const words in[8])
{
	for (size_t at = 0; at < 8; at += 4) {
		words rows[LANES];

		transpose(rows, in + at);
		for (size_t i = 0; i < LANES; i++)
			memcpy((uint32_t *)to[i] + at, &rows[i], sizeof(words));
	}
}
