/*
 * BLAKE3 with a run in each lane. The including file defines what words_avx2.h does, and:
 *
 *   lanes                        a vector with a word of each run
 *   EACH_ROUND                   UNROLLED or ROLLED
 *   EVICTED                      the word of the third row that keep_in_memory() is given
 *   rotate(lanes, bits)          to the right
 *   choose(mask, set, clear)
 */

#include "lib/hash/blake3.h"

_Static_assert(offsetof(struct blake3_run, flags) == offsetof(struct blake3_run, chunk) + 12,
	       "a run's numbers are four words");

#define ROW(row) v[blake3_word_at(i, row)]

/* Half of four mixes from @first on, in step, since each alone is one chain of dependencies. */
static TARGET ALWAYS_INLINE void half_mixes(lanes v[16], lanes *evicted, const lanes block[16],
					    const uint8_t *order, size_t first, bool second_half)
{
	UNROLLED
	for (size_t i = first; i < first + 4; i++)
		ROW(0) = settled(ROW(0) + block[order[2 * i + second_half]]);
	UNROLLED
	for (size_t i = first; i < first + 4; i++)
		ROW(0) = settled(ROW(0) + ROW(1));
	UNROLLED
	for (size_t i = first; i < first + 4; i++)
		ROW(3) = settled(ROW(3) ^ ROW(0));
	UNROLLED
	for (size_t i = first; i < first + 4; i++)
		ROW(3) = settled(rotate(ROW(3), second_half ? 8 : 16));
	UNROLLED
	for (size_t i = first; i < first + 4; i++) {
		lanes *c = blake3_word_at(i, 2) == EVICTED ? evicted : &ROW(2);

		*c = settled(*c + ROW(3));
		ROW(1) = settled(ROW(1) ^ *c);
		if (c == evicted)
			keep_in_memory(evicted);
	}
	UNROLLED
	for (size_t i = first; i < first + 4; i++)
		ROW(1) = settled(rotate(ROW(1), second_half ? 7 : 12));
}

static TARGET ALWAYS_INLINE void permute(lanes v[16], const uint8_t *const blocks[LANES],
					 size_t offset)
{
	lanes block[16], evicted = v[EVICTED];

	load_lanes(block, blocks, offset, 16);
	UNROLLED
	for (size_t i = 0; i < 16; i++)
		keep_in_memory(&block[i]);
	EACH_ROUND
	for (size_t round = 0; round < BLAKE3_ROUNDS; round++) {
		UNROLLED
		for (size_t step = 0; step < 4; step++)
			half_mixes(v, &evicted, block, blake3_schedule[round], step / 2 * 4,
				   step % 2);
	}
	v[EVICTED] = evicted;
}

/* In a long message the lane's next chunk is LANES further on, which the CPU does not guess. */
static ALWAYS_INLINE void prefetch_next_pass(const uint8_t *block)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the message */
	__builtin_prefetch((const void *)((uintptr_t)block + LANES * BLAKE3_CHUNK_SIZE));
}

/* A lane whose run is shorter than @steps blocks goes on working, but keeps its chain. */
static TARGET ALWAYS_INLINE void absorb(lanes chain[8], const void *const runs[LANES],
					uint32_t shortest, uint32_t steps)
{
	lanes fields[4], counts, last_sizes, flags;
	const uint8_t *blocks[LANES];
	size_t offset = 0;

	load_lanes(fields, (const uint8_t *const *)runs, offsetof(struct blake3_run, chunk), 4);
	counts = fields[2] & 0xffff;
	last_sizes = fields[2] >> 16;
	flags = fields[3];
	for (uint32_t step = 0; step < steps; step++) {
		lanes is_last = (lanes)(counts == step + 1), is_busy = (lanes)(counts > step);
		lanes v[16];

		/* Between its first block and its last, a run is contiguous. */
		if (step > 1 && step + 1 < shortest) {
			offset += BLAKE3_BLOCK_SIZE;
		} else {
			offset = 0;
			UNROLLED
			for (size_t i = 0; i < LANES; i++)
				blocks[i] = blake3_block_at(runs[i], step);
		}
		/* Otherwise gcc keeps these addresses in vector registers, and evicts the state. */
		__asm__("" : "+m"(blocks));
		UNROLLED
		for (size_t i = 0; i < LANES; i++)
			prefetch_next_pass(blocks[i] + offset);
		UNROLLED
		for (size_t i = 0; i < 12; i++)
			v[i] = i < 8 ? chain[i] : broadcast(blake3_iv[i - 8]);
		v[12] = fields[0];
		v[13] = fields[1];
		v[14] = choose(is_last, last_sizes, broadcast(BLAKE3_BLOCK_SIZE));
		v[15] = flags & (is_last | ~(uint32_t)BLAKE3_LAST_ONLY);
		flags &= ~(uint32_t)BLAKE3_FIRST_ONLY;

		permute(v, blocks, offset);
		UNROLLED
		for (size_t i = 0; i < 8; i++)
			chain[i] = choose(is_busy, v[i] ^ v[i + 8], chain[i]);
	}
}

static TARGET ALWAYS_INLINE void hash_runs(const struct blake3_run *runs, size_t count)
{
	const void *padded[LANES];
	const uint8_t *chains[LANES];
	void *outs[LANES];
	uint32_t shortest = UINT32_MAX, steps = 0;
	lanes chain[8];

	/* Spare lanes repeat the first run, and write the same result over it. */
	UNROLLED
	for (size_t i = 0; i < LANES; i++) {
		const struct blake3_run *run = &runs[i < count ? i : 0];

		padded[i] = run;
		chains[i] = run->chain;
		outs[i] = run->out;
		shortest = MIN_OF(shortest, run->count);
		steps = MAX_OF(steps, run->count);
	}
	load_lanes(chain, chains, 0, 8);
	absorb(chain, padded, shortest, steps);
	store_lanes(outs, chain);
}
