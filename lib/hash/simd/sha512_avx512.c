/* SHA-512 in eight AVX-512 lanes. */

#include "lib/hash/sha512.h"
#include "lib/hash/simd/long_words_avx512.h"

#define ROUND_CONSTANTS sha512_round_constants
#define EACH_GROUP ROLLED

/* There are registers enough, so the compiler needs no steering. */
#define keep_in_memory(words) ((void)0)
#define settled(words) (words)

typedef uint64_t word;
typedef long_words8 lanes;

#include "lib/hash/simd/sha2_template.h"

DEFINE_COMPRESS(sha512_compress_avx512_x8, LANES)
