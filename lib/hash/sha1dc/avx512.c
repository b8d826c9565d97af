/* SHA-1 and its collision detector in sixteen AVX-512 lanes. */

#include "lib/hash/simd/words_avx512.h"

#define NEEDS CPU_AVX512
#define SCREEN_NAME "avx512"
#define SCREEN screen_avx512
#define PLAIN_COMPRESS sha1_compress_avx512

typedef words16 words;

#ifdef EMULATE_AVX512
#include "lib/hash/sha1dc/plain_bits.h"
#else
#define SETTLED(sum) __asm__("" : "+v"(sum))
#define TERNARY(table, b, c, d, expression) \
	((words)_mm512_ternarylogic_epi32((__m512i)(b), (__m512i)(c), (__m512i)(d), table))

static TARGET ALWAYS_INLINE void store_bits(uint8_t *to, words bytes, unsigned bit)
{
	__mmask64 bits = _mm512_test_epi8_mask((__m512i)bytes, _mm512_set1_epi8((char)(1 << bit)));

	memcpy(to, &bits, sizeof(bits));
}
#endif

#include "lib/hash/sha1dc/template.h"
