/* BLAKE3 in eight AVX2 lanes, one run to a lane. */

#include "lib/hash/blake3.h"
#include "lib/hash/simd/words_avx2.h"

#define EACH_LANE(runs, field)                                                             \
	((words8){ (runs)[0]->field, (runs)[1]->field, (runs)[2]->field, (runs)[3]->field, \
		   (runs)[4]->field, (runs)[5]->field, (runs)[6]->field, (runs)[7]->field })

/*
 * The state would take all sixteen registers and a rotation needs one more. Left to choose, gcc 12
 * evicts a dozen words and loses 40%, so one word is told to live in memory.
 */
#define EVICTED 8

#define ROW(row) v[blake3_word_at(i, row)]

/* Half of four mixes from @first on, in step, since each alone is one chain of dependencies. */
static TARGET ALWAYS_INLINE void half_mixes(words8 v[16], words8 *evicted, const words8 block[16],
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
		ROW(3) = settled(shuffle_bytes(ROW(3), second_half ? 0x00030201 : 0x01000302));
	UNROLLED
	for (size_t i = first; i < first + 4; i++) {
		words8 *c = blake3_word_at(i, 2) == EVICTED ? evicted : &ROW(2);

		*c = settled(*c + ROW(3));
		ROW(1) = settled(ROW(1) ^ *c);
		if (c == evicted)
			keep_in_memory(evicted);
	}
	UNROLLED
	for (size_t i = first; i < first + 4; i++)
		ROW(1) = settled(rotate_right(ROW(1), second_half ? 7 : 12));
}

static TARGET ALWAYS_INLINE void permute(words8 v[16], const uint8_t *const blocks[LANES])
{
	words8 block[16], evicted = v[EVICTED];

	load_lanes(block, blocks, 0, 16);
	UNROLLED
	for (size_t i = 0; i < 16; i++)
		keep_in_memory(&block[i]);
	UNROLLED
	for (size_t round = 0; round < BLAKE3_ROUNDS; round++) {
		UNROLLED
		for (size_t step = 0; step < 4; step++)
			half_mixes(v, &evicted, block, blake3_schedule[round], step / 2 * 4,
				   step % 2);
	}
	v[EVICTED] = evicted;
}

static TARGET ALWAYS_INLINE words8 choose(words8 mask, words8 set, words8 clear)
{
	return (words8)_mm256_blendv_epi8((__m256i)clear, (__m256i)set, (__m256i)mask);
}

/* In a long message the lane's next chunk is eight further on, which the CPU does not guess. */
static ALWAYS_INLINE void prefetch_next_pass(const uint8_t *block)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the message */
	__builtin_prefetch((const void *)((uintptr_t)block + LANES * BLAKE3_CHUNK_SIZE));
}

/* A lane whose run is shorter than @steps blocks goes on working, but keeps its chain. */
static TARGET ALWAYS_INLINE void absorb(words8 chain[8], const struct blake3_run *runs[LANES],
					uint32_t steps)
{
	words8 counts = EACH_LANE(runs, count), flags = EACH_LANE(runs, flags);
	words8 last_sizes = EACH_LANE(runs, last_size);
	words8 chunk_low = EACH_LANE(runs, chunk), chunk_high = EACH_LANE(runs, chunk >> 32);

	for (uint32_t step = 0; step < steps; step++) {
		words8 is_last = (words8)(counts == step + 1), is_busy = (words8)(counts > step);
		const uint8_t *blocks[LANES];
		words8 v[16];

		UNROLLED
		for (size_t i = 0; i < LANES; i++) {
			blocks[i] = blake3_block_at(runs[i], step);
			prefetch_next_pass(blocks[i]);
		}
		UNROLLED
		for (size_t i = 0; i < 12; i++)
			v[i] = i < 8 ? chain[i] : broadcast(blake3_iv[i - 8]);
		v[12] = chunk_low;
		v[13] = chunk_high;
		v[14] = choose(is_last, last_sizes, broadcast(BLAKE3_BLOCK_SIZE));
		v[15] = flags & (is_last | ~(uint32_t)BLAKE3_LAST_ONLY);
		flags &= ~(uint32_t)BLAKE3_FIRST_ONLY;

		permute(v, blocks);
		UNROLLED
		for (size_t i = 0; i < 8; i++)
			chain[i] = choose(is_busy, v[i] ^ v[i + 8], chain[i]);
	}
}

TARGET void blake3_runs_avx2(const struct blake3_run *runs, size_t count)
{
	const struct blake3_run *lanes[LANES];
	const uint8_t *chains[LANES];
	void *outs[LANES];
	uint32_t steps = 0;
	words8 chain[8];

	if (count == 1) {
		blake3_runs_portable(runs, count);
		return;
	}
	/* Spare lanes repeat the first run, and write the same result over it. */
	UNROLLED
	for (size_t i = 0; i < LANES; i++) {
		lanes[i] = &runs[i < count ? i : 0];
		chains[i] = lanes[i]->chain;
		outs[i] = lanes[i]->out;
		steps = MAX_OF(steps, lanes[i]->count);
	}
	load_lanes(chain, chains, 0, 8);
	absorb(chain, lanes, steps);
	store_lanes(outs, chain);
}
