/* BLAKE2s in general registers. */

#include <stdint.h>

typedef uint32_t word;

#define load_word load_le32
#define store_word store_le32
#define COMPRESS blake2s_compress_portable

#include "lib/hash/blake2_portable_template.h"
