/* The collision detector for any CPU. */

#include "lib/hash/sha1dc/four_lanes.h"
#include "lib/hash/sha1dc/plain_bits.h"

#define NEEDS 0
#define SCREEN_NAME "portable"
#define SCREEN screen_portable

static ALWAYS_INLINE words shuffle_bytes(words x, uint32_t order)
{
	return SHUFFLED_BY_SHIFTS(x, order);
}

#include "lib/hash/sha1dc/template.h"
