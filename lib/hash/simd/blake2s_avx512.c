/* BLAKE2s in sixteen AVX-512 lanes. */

#include "lib/hash/simd/words_avx512.h"

typedef uint32_t word;
typedef words16 lanes;

#include "lib/hash/simd/blake2_avx512_template.h"

DEFINE_COMPRESS(blake2s_compress_avx512_x16, LANES)
