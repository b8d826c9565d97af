/* BLAKE3 in sixteen AVX-512 lanes, one run to a lane. */

#include "lib/hash/blake3.h"
#include "lib/hash/simd/words_avx512.h"

#define EACH_ROUND ROLLED

/* There are registers enough, so nothing need live in memory. */
#define EVICTED 8
#define keep_in_memory(words) ((void)0)

typedef words16 lanes;

static TARGET ALWAYS_INLINE lanes broadcast(uint32_t word)
{
	return (lanes){ 0 } + word;
}

static TARGET ALWAYS_INLINE lanes rotate(lanes words, unsigned bits)
{
	return rotate_right(words, bits);
}

static TARGET ALWAYS_INLINE lanes choose(lanes mask, lanes set, lanes clear)
{
	return (mask & set) | (~mask & clear);
}

#include "lib/hash/simd/blake3_template.h"

TARGET void blake3_runs_avx512(const struct blake3_run *runs, size_t count)
{
	if (count <= LANES / 2)
		blake3_runs_avx2(runs, count);
	else
		hash_runs(runs, count);
}
