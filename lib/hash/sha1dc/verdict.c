/* No known git object is half of a collision, so the tests link in another verdict for this one. */

#include "lib/hash/sha1dc/detector.h"

bool suspects_collide(const struct suspects *suspects)
{
	for (size_t lane = 0; lane < suspects->count; lane++) {
		uint32_t difference = 0;

		for (size_t i = 0; i < SHA1_CHAIN_WORDS; i++) {
			size_t at = i * suspects->lanes + lane;

			difference |= suspects->own_chains[at] ^ suspects->other_chains[at];
		}
		if (!difference)
			return true;
	}
	return false;
}
