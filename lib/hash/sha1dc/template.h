/*
 * SHA-1 in lanes, with and without the detector's log, and the rest of a struct screen. Define
 * first:
 *
 * - TARGET, LANES, NEEDS, SCREEN_NAME, the symbol SCREEN and, if one is wanted, PLAIN_COMPRESS;
 * - the vector type `words`, with rotate_right(), shuffle_bytes(), load_lanes() and store_lanes();
 * - store_bits(), which stores one given bit of each byte of a vector, the first lowest;
 * - if they help: TERNARY(), a boolean function by its truth table; IN_MEMORY(), for a word of the
 *   schedule; and SETTLED(), for a sum that is not to be regrouped.
 */

#include "lib/hash/cpu.h"
#include "lib/hash/sha1dc/detector.h"

#define STEPS 80
#define EARLY_MEETING 58
#define LATE_MEETING 65

typedef words __attribute__((may_alias)) stored_words;
typedef uint64_t __attribute__((vector_size(MIN_OF(sizeof(words), LOG_ENTRIES / 8)), may_alias))
plane_part;

struct sha1_state {
	words a, b, c, d, e;
};

static TARGET ALWAYS_INLINE words rotate_left(words x, unsigned bits)
{
	return rotate_right(x, 32 - bits);
}

#ifndef IN_MEMORY
#define IN_MEMORY(word) (void)0
#endif
#ifndef SETTLED
#define SETTLED(sum) (void)0
#endif
#ifndef TERNARY
#define TERNARY(table, b, c, d, expression) (expression)
#endif

static TARGET ALWAYS_INLINE words choose(words mask, words if_set, words if_clear)
{
	return TERNARY(0xca, mask, if_set, if_clear, ((if_set ^ if_clear) & mask) ^ if_clear);
}

static TARGET ALWAYS_INLINE words majority(words b, words c, words d)
{
	return TERNARY(0xe8, b, c, d, ((c | d) & b) | (c & d));
}

static TARGET ALWAYS_INLINE words parity(words b, words c, words d)
{
	return TERNARY(0x96, b, c, d, c ^ d ^ b);
}

static TARGET ALWAYS_INLINE words from_big_endian(words x)
{
	return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? x : shuffle_bytes(x, 0x00010203);
}

/* What a step adds, apart from the message and the words A and E. */
static TARGET ALWAYS_INLINE words mix(words b, words c, words d, size_t stage)
{
	if (stage == 0)
		return choose(b, c, d);
	return stage == 2 ? majority(b, c, d) : parity(b, c, d);
}

static ALWAYS_INLINE uint32_t constant_of(size_t stage)
{
	static const uint32_t constants[] = { 0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6 };

	return constants[stage];
}

static TARGET ALWAYS_INLINE struct sha1_state step(struct sha1_state s, words word, size_t stage)
{
	words sum = s.e + word + constant_of(stage) + mix(s.b, s.c, s.d, stage);

	SETTLED(sum);
	sum += rotate_left(s.a, 5);
	SETTLED(sum);
	return (struct sha1_state){ sum, s.a, rotate_left(s.b, 30), s.c, s.d };
}

static TARGET ALWAYS_INLINE struct sha1_state step_back(struct sha1_state s, words word,
							size_t stage)
{
	words b = rotate_right(s.c, 30);
	words sum = word + constant_of(stage) + rotate_left(s.b, 5) + mix(b, s.d, s.e, stage);

	return (struct sha1_state){ s.b, b, s.d, s.e, s.a - sum };
}

static TARGET ALWAYS_INLINE struct sha1_state add_states(struct sha1_state s, struct sha1_state t)
{
	return (struct sha1_state){ s.a + t.a, s.b + t.b, s.c + t.c, s.d + t.d, s.e + t.e };
}

static TARGET ALWAYS_INLINE struct sha1_state read_state(const stored_words *from)
{
	return (struct sha1_state){ from[0], from[1], from[2], from[3], from[4] };
}

static TARGET ALWAYS_INLINE void write_state(stored_words *to, struct sha1_state s)
{
	to[0] = s.a;
	to[1] = s.b;
	to[2] = s.c;
	to[3] = s.d;
	to[4] = s.e;
}

static TARGET ALWAYS_INLINE struct sha1_state load_chains(const uint8_t *const chains[])
{
	words chain[8];

	load_lanes(chain, chains, 0, 8);
	return read_state(chain);
}

/* Word @t of the expanded message, which replaces the oldest in a @ring of the last sixteen. */
static TARGET ALWAYS_INLINE words expand(words ring[16], size_t t)
{
	words word = ring[t % 16];

	if (t < 16)
		word = from_big_endian(word);
	else
		word = rotate_left(parity(word, ring[(t + 2) % 16], ring[(t + 8) % 16]) ^
					   ring[(t + 13) % 16],
				   1);
	ring[t % 16] = word;
	IN_MEMORY(ring[t % 16]);
	return word;
}

/* Takes one row of blocks. If it has a @detector it logs them, and if it @hashes it absorbs them.
 */
static TARGET ALWAYS_INLINE struct sha1_state take_row(struct detector *detector, bool logs,
						       bool hashes, struct sha1_state chain,
						       const uint8_t *const blocks[], size_t offset)
{
	stored_words *entry = NULL, *screened = NULL;
	struct sha1_state s = chain;
	words ring[16];

	if (logs) {
		size_t row = detector->rows;

		entry = (stored_words *)detector->log + row * ENTRY_WORDS;
		screened = (stored_words *)detector->group + row % GROUP_ROWS * SCREENED_WORDS;
		write_state(entry + SHA1_BLOCK_WORDS, chain);
	}
	load_lanes(ring, blocks, offset, 16);
	UNROLLED
	for (size_t first = 0; first < STEPS; first += 16) {
		UNROLLED
		for (size_t t = first; t < first + 16; t++) {
			words word;

			if (!hashes && t >= FIRST_SCREENED + SCREENED_WORDS)
				continue;
			word = expand(ring, t);
			if (logs && t < SHA1_BLOCK_WORDS)
				entry[t] = word;
			if (logs && t - FIRST_SCREENED < SCREENED_WORDS)
				screened[t - FIRST_SCREENED] = word;
			if (hashes)
				s = step(s, word, t / 20);
		}
	}
	return add_states(s, logs ? read_state(entry + SHA1_BLOCK_WORDS) : chain);
}

static TARGET ALWAYS_INLINE void compress_rows(struct detector *detector, bool logs,
					       void *const chains[], const uint8_t *const blocks[],
					       size_t count)
{
	struct sha1_state chain = load_chains((const uint8_t *const *)chains);
	words after[8] = { 0 };

	for (size_t at = 0; at < count * SHA_BLOCK_SIZE; at += SHA_BLOCK_SIZE) {
		chain = take_row(detector, logs, true, chain, blocks, at);
		if (logs)
			detector_row_logged(detector);
	}
	write_state(after, chain);
	store_lanes(chains, after);
}

#ifdef PLAIN_COMPRESS
TARGET void PLAIN_COMPRESS(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	compress_rows(NULL, false, chains, blocks, count);
}
#endif

static TARGET void compress_and_log(struct detector *detector, void *const chains[],
				    const uint8_t *const blocks[], size_t count)
{
	compress_rows(detector, true, chains, blocks, count);
}

static TARGET void log_waiting(struct detector *detector)
{
	const uint8_t *chains[LANES], *blocks[LANES];

	UNROLLED
	for (size_t i = 0; i < LANES; i++) {
		chains[i] = (const uint8_t *)detector->waiting_chains[i];
		blocks[i] = detector->waiting_blocks[i];
	}
	take_row(detector, true, false, load_chains(chains), blocks, 0);
	detector_row_logged(detector);
}

/* Conditions read only a word's outer bytes. Byte R of each word of a result is from row R. */
static TARGET ALWAYS_INLINE void outer_bytes(words *low, words *high, const stored_words *rows,
					     size_t stride)
{
	const words front = (words){ 0 } + 0x0000ffff, even = (words){ 0 } + 0x00ff00ff;
	words pairs[2];

	UNROLLED
	for (size_t i = 0; i < 2; i++)
		pairs[i] = choose(front, shuffle_bytes(rows[i * stride], 0x00030003),
				  shuffle_bytes(rows[(i + 2) * stride], 0x00030003));
	*low = choose(even, pairs[0] >> 8, pairs[1]);
	*high = choose(even, pairs[0], pairs[1] << 8);
}

static TARGET void slice(struct detector *detector)
{
	const stored_words *group = (const stored_words *)detector->group;
	size_t offset = (size_t)(detector->rows - GROUP_ROWS) * LANES / 8, sliced = 0;
	words low = { 0 }, high = { 0 };

/* The planes are in the order of their steps, so each word is gathered once. */
#define SLICE(plane, t, bit)                                                            \
	if (sliced != (t))                                                              \
		outer_bytes(&low, &high, group + ((t)-FIRST_SCREENED), SCREENED_WORDS); \
	sliced = (t);                                                                   \
	store_bits(&detector->planes[plane][offset], (bit) < 8 ? low : high, (bit) % 8);
	EACH_PLANE(SLICE)
	(void)sliced;
}

static TARGET void test_conditions(struct detector *detector)
{
	size_t bytes = (size_t)detector->rows * LANES / 8;

#define PLANE(plane) (*(const plane_part *)&detector->planes[plane][at])
#define DIFFER(x, y) (PLANE(x) ^ PLANE(y))
#define EQUAL(x, y) ~DIFFER(x, y)
#define TEST(vector, conditions) *(plane_part *)&detector->passed[vector][at] = conditions;
	for (size_t at = 0; at < bytes; at += sizeof(plane_part)) {
		EACH_CONDITION(TEST)
	}
}

/* These two stay loops, to leave room for the rest in the cache of decoded instructions. */
static TARGET ALWAYS_INLINE struct sha1_state forward(struct sha1_state s, const words w[STEPS],
						      size_t from, size_t to)
{
	UNROLLED
	for (size_t stage = 0; stage < 4; stage++) {
		for (size_t t = MAX_OF(from, 20 * stage); t < MIN_OF(to, 20 * stage + 20); t++)
			s = step(s, w[t], stage);
	}
	return s;
}

static TARGET ALWAYS_INLINE struct sha1_state backward(struct sha1_state s, const words w[STEPS],
						       size_t from, size_t to)
{
	UNROLLED
	for (size_t done = 0; done < 4; done++) {
		size_t stage = 3 - done;

		for (size_t t = MIN_OF(from, 20 * stage + 20); t > MAX_OF(to, 20 * stage); t--)
			s = step_back(s, w[t - 1], stage);
	}
	return s;
}

static TARGET ALWAYS_INLINE struct sha1_state either(words mask, struct sha1_state s,
						     struct sha1_state t)
{
	return (struct sha1_state){ choose(mask, s.a, t.a), choose(mask, s.b, t.b),
				    choose(mask, s.c, t.c), choose(mask, s.d, t.d),
				    choose(mask, s.e, t.e) };
}

/*
 * If a suspect collides, the other block has the same state at the vector's meeting step. From
 * there, going backward gives the other's chain before, and going forward its chain after.
 */
static TARGET void recompress(struct suspects *suspects)
{
	const stored_words *entry = (const stored_words *)suspects->entries;
	const stored_words *difference = (const stored_words *)suspects->differences;
	words is_late = *(const stored_words *)suspects->meets_late;
	struct sha1_state chain = read_state(entry + SHA1_BLOCK_WORDS), early, late;
	words own[STEPS], other[STEPS];

	for (size_t t = 0; t < 16; t++) {
		own[t] = entry[t];
		other[t] = entry[t] ^ difference[t];
	}
	for (size_t t = 16; t < STEPS; t++) {
		own[t] = rotate_left(parity(own[t - 16], own[t - 14], own[t - 8]) ^ own[t - 3], 1);
		other[t] = rotate_left(
			parity(other[t - 16], other[t - 14], other[t - 8]) ^ other[t - 3], 1);
	}
	early = forward(chain, own, 0, EARLY_MEETING);
	late = forward(early, own, EARLY_MEETING, LATE_MEETING);
	write_state((stored_words *)suspects->own_chains,
		    add_states(chain, forward(late, own, LATE_MEETING, STEPS)));

	early = either(is_late, backward(late, other, LATE_MEETING, EARLY_MEETING), early);
	write_state((stored_words *)suspects->other_chains,
		    add_states(backward(early, other, EARLY_MEETING, 0),
			       forward(early, other, EARLY_MEETING, STEPS)));
}

const struct screen SCREEN = {
	SCREEN_NAME, LANES, NEEDS,	     compress_and_log,
	log_waiting, slice, test_conditions, recompress,
};
