/*
 * The lane loop of both SHA-NI families. Include it after defining TARGET, STEPS, MAX_LANES,
 * shani_chain, load_chain(), store_chain(), next_words(), four_rounds() and feed_forward().
 */

#include "lib/hash/sha.h"

/*
 * Saves schedule words for later steps. A lane takes six registers, so beyond two lanes something
 * must live in memory. Left to choose, gcc 12 and clang 14 evict the chains, on which every round
 * waits, and lose up to 45%; the empty statement makes them evict the schedule instead.
 */
static TARGET ALWAYS_INLINE void remember(__m128i *slot, __m128i words, size_t lanes)
{
	*slot = words;
	if (lanes > 2)
		__asm__ volatile("" : "+m"(*slot));
}

static TARGET ALWAYS_INLINE void compress_lanes(void *const chains[], const uint8_t *const blocks[],
						size_t count, size_t lanes)
{
	shani_chain chain[MAX_LANES], before[MAX_LANES];
	__m128i rings[MAX_LANES][4], newest[MAX_LANES] = { 0 };

	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		chain[i] = load_chain(chains[i]);
	for (size_t at = 0; at < count * SHA_BLOCK_SIZE; at += SHA_BLOCK_SIZE) {
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			before[i] = chain[i];
		UNROLLED
		for (size_t step = 0; step < STEPS; step++) {
			UNROLLED
			for (size_t i = 0; i < lanes; i++) {
				newest[i] = next_words(rings[i], newest[i], blocks[i] + at, step);
				remember(&rings[i][step % 4], newest[i], lanes);
				four_rounds(&chain[i], newest[i], step);
			}
		}
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			chain[i] = feed_forward(chain[i], before[i]);
	}
	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		store_chain(chains[i], chain[i]);
}
