/* BLAKE2b in eight AVX-512 lanes. */

#include "lib/hash/simd/long_words_avx512.h"

typedef uint64_t word;
typedef long_words8 lanes;

#include "lib/hash/simd/blake2_avx512_template.h"

DEFINE_COMPRESS(blake2b_compress_avx512_x8, LANES)
