/* BLAKE3 in eight AVX2 lanes, one run to a lane. */

#include "lib/hash/blake3.h"
#include "lib/hash/simd/words_avx2.h"

/*
 * The state would take all sixteen registers and a rotation needs one more. Left to choose, gcc 12
 * evicts a dozen words and loses 40%, so one word is told to live in memory.
 */
#define EVICTED 8
#define EACH_ROUND UNROLLED

typedef words8 lanes;

static TARGET ALWAYS_INLINE lanes rotate(lanes words, unsigned bits)
{
	if (bits % 8)
		return rotate_right(words, bits);
	return shuffle_bytes(words, bits == 8 ? 0x00030201 : 0x01000302);
}

static TARGET ALWAYS_INLINE lanes choose(lanes mask, lanes set, lanes clear)
{
	return (lanes)_mm256_blendv_epi8((__m256i)clear, (__m256i)set, (__m256i)mask);
}

#include "lib/hash/simd/blake3_template.h"

TARGET void blake3_runs_avx2(const struct blake3_run *runs, size_t count)
{
	if (count == 1)
		blake3_runs_portable(runs, count);
	else
		hash_runs(runs, count);
}
