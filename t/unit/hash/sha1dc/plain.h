#ifndef T_UNIT_HASH_SHA1DC_PLAIN_H
#define T_UNIT_HASH_SHA1DC_PLAIN_H

/* The detector's method, one block and one vector at a time, on SHA-1 as FIPS 180-4 gives it. */

#include "lib/hash/sha1dc/detector.h"
#include "t/unit/hash/support.h"

#define MARK 0x7e7e7e7e /* what forced_verdict.c looks for */

struct chain {
	uint32_t words[5];
};

static inline uint32_t rol(uint32_t x, unsigned bits)
{
	return x << bits | x >> (32 - bits);
}

static inline void expand(uint32_t w[80])
{
	for (size_t t = 16; t < 80; t++)
		w[t] = rol(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
}

static inline uint32_t f_plus_k(size_t t, uint32_t x, uint32_t y, uint32_t z)
{
	if (t < 20)
		return ((x & y) ^ (~x & z)) + 0x5a827999;
	if (t >= 40 && t < 60)
		return ((x & y) ^ (x & z) ^ (y & z)) + 0x8f1bbcdc;
	return (x ^ y ^ z) + (t < 40 ? 0x6ed9eba1 : 0xca62c1d6);
}

static inline struct chain run_steps(struct chain s, const uint32_t w[80], size_t count)
{
	for (size_t t = 0; t < count; t++) {
		const uint32_t *v = s.words;
		uint32_t a = rol(v[0], 5) + f_plus_k(t, v[1], v[2], v[3]) + v[4] + w[t];

		s = (struct chain){ { a, v[0], rol(v[1], 30), v[2], v[3] } };
	}
	return s;
}

static inline struct chain plain_compress(struct chain before, const uint32_t w[80])
{
	struct chain after = run_steps(before, w, 80);

	for (size_t i = 0; i < 5; i++)
		after.words[i] += before.words[i];
	return after;
}

/* The chain after the block that has the suspect's state at @vector's meeting step. */
static inline struct chain other_chain(struct chain before, const uint32_t w[80], size_t vector)
{
#define ROW(step, ...) { step, __VA_ARGS__ },
	static const uint32_t rows[VECTOR_COUNT][17] = { EACH_VECTOR(ROW) };
	struct chain meeting = run_steps(before, w, rows[vector][0]), s = meeting;
	uint32_t other[80];

	for (size_t t = 0; t < 16; t++)
		other[t] = w[t] ^ rows[vector][1 + t];
	expand(other);
	for (size_t t = rows[vector][0]; t--;) {
		const uint32_t *v = s.words;
		uint32_t b = rol(v[2], 2);
		uint32_t e = v[0] - rol(v[1], 5) - f_plus_k(t, b, v[3], v[4]) - other[t];

		s = (struct chain){ { v[1], b, v[3], v[4], e } };
	}
	assert_memory_equal(run_steps(s, other, rows[vector][0]).words, &meeting, sizeof(meeting));
	return plain_compress(s, other);
}

/* One bit for each vector whose conditions the expanded block meets. */
static inline uint32_t plain_screen(const uint32_t w[80])
{
#define PLACE(plane, t, bit) { t, bit },
	static const uint8_t places[PLANE_COUNT][2] = { EACH_PLANE(PLACE) };
	uint32_t met = 0;

#define DIFFER(x, y) ((w[places[x][0]] >> places[x][1] ^ w[places[y][0]] >> places[y][1]) & 1)
#define EQUAL(x, y) (DIFFER(x, y) ^ 1)
#define MEET(vector, conditions) met |= (conditions) << (vector);
	EACH_CONDITION(MEET)
	return met;
}

/* Searches for an expanded block that begins with MARK, and of all vectors meets just @wanted. */
static inline void find_block(uint32_t w[80], uint32_t wanted)
{
	w[0] = MARK;
	for (size_t t = 1; t < 16; t++)
		w[t] = next_random();
	do {
		w[1 + next_random() % 15] += next_random();
		expand(w);
	} while (plain_screen(w) != wanted);
}

static inline void store_block(uint8_t *block, const uint32_t w[16])
{
	for (size_t t = 0; t < 16; t++)
		store_be32(block + 4 * t, w[t]);
}

#endif
