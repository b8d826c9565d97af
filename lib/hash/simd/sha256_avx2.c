/* SHA-256 in eight AVX2 lanes, for CPUs without the SHA extensions. */

#include "lib/hash/sha.h"
#include "lib/hash/simd/words_avx2.h"

#define ROUND_CONSTANTS sha256_round_constants
#define EACH_GROUP UNROLLED

typedef uint32_t word;
typedef words8 lanes;

static TARGET ALWAYS_INLINE lanes swap_bytes(lanes words)
{
	return shuffle_bytes(words, 0x00010203);
}

#include "lib/hash/simd/sha2_template.h"

DEFINE_COMPRESS(sha256_compress_avx2_x8, LANES)
