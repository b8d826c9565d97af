/* BLAKE2b in general registers. */

#include <stdint.h>

typedef uint64_t word;

#define load_word load_le64
#define store_word store_le64
#define COMPRESS blake2b_compress_portable

#include "lib/hash/blake2_portable_template.h"
