/*
 * Stands in for lib/hash/sha1dc/verdict.c: a suspect collides if one of its words is "~~~~". The
 * screen is the real one, so a message needs a few hundred different such blocks to be sure of it.
 */

#include "lib/hash/sha1dc/detector.h"

bool suspects_collide(const struct suspects *suspects)
{
	for (size_t i = 0; i < SHA1_BLOCK_WORDS; i++) {
		for (size_t lane = 0; lane < suspects->count; lane++) {
			if (suspects->entries[i * suspects->lanes + lane] == 0x7e7e7e7e)
				return true;
		}
	}
	return false;
}
