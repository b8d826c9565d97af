/* SHA-1 and its collision detector in eight AVX2 lanes. */

#include "lib/byteorder.h"
#include "lib/hash/simd/words_avx2.h"

#define NEEDS CPU_AVX2
#define SCREEN_NAME "avx2"
#define SCREEN screen_avx2
#define PLAIN_COMPRESS sha1_compress_avx2
#define IN_MEMORY(word) keep_in_memory(&(word))
#define SETTLED(sum) ((sum) = settled(sum))

typedef words8 words;

static TARGET ALWAYS_INLINE void store_bits(uint8_t *to, words bytes, unsigned bit)
{
	store_le32(to, (uint32_t)_mm256_movemask_epi8((__m256i)(bytes << (7 - bit))));
}

#include "lib/hash/sha1dc/template.h"
