/* Every screen against the plain method. This file's verdict only takes notes. */

#include "t/unit/hash/sha1dc/plain.h"

#define MAX_BLOCKS (2 * LOG_ENTRIES + 100)

/* Order does not matter, so trials are compared by their count and a sum of their digests. */
static struct tally {
	uint64_t count, sum;
} expected, seen;

static void note(struct tally *tally, const struct chain *own, const struct chain *other)
{
	uint64_t digest = 0;

	for (size_t i = 0; i < 5; i++)
		digest = ((digest + own->words[i]) * 0x9e3779b97f4a7c15 + other->words[i]) *
			 0x100000001b3;
	tally->count++;
	tally->sum += digest;
}

bool suspects_collide(const struct suspects *suspects)
{
	for (size_t lane = 0; lane < suspects->count; lane++) {
		struct chain own, other;

		for (size_t i = 0; i < 5; i++) {
			own.words[i] = suspects->own_chains[i * suspects->lanes + lane];
			other.words[i] = suspects->other_chains[i * suspects->lanes + lane];
		}
		note(&seen, &own, &other);
	}
	return false;
}

static struct chain random_chain(void)
{
	struct chain chain;

	for (size_t i = 0; i < 5; i++)
		chain.words[i] = next_random();
	return chain;
}

/* Returns the chain after the block. */
static struct chain expect(struct chain before, const uint32_t w[80])
{
	struct chain own = plain_compress(before, w);

	for (uint32_t met = plain_screen(w); met; met &= met - 1) {
		struct chain other = other_chain(before, w, (size_t)__builtin_ctz(met));

		note(&expected, &own, &other);
	}
	return own;
}

static uint32_t solved[VECTOR_COUNT][80];

static int solve_each_vector(void **unused UNUSED)
{
	for (size_t vector = 0; vector < VECTOR_COUNT; vector++)
		find_block(solved[vector], 1U << vector);
	return 0;
}

static void random_block(uint32_t w[80])
{
	for (size_t t = 0; t < 16; t++)
		w[t] = next_random() * next_random();
	expand(w);
}

static void add(struct detector *detector, const uint32_t w[80])
{
	struct chain chain = random_chain();
	uint8_t block[SHA_BLOCK_SIZE];

	store_block(block, w);
	expect(chain, w);
	detector_add(detector, &chain, block);
}

/* Leaves nothing of an earlier run for the detector to lean on. */
static void begin(struct detector *detector, const struct screen *screen)
{
	memset(detector, (int)next_random(), sizeof(*detector));
	detector_init(detector, screen);
	expected = seen = (struct tally){ 0 };
}

static void finish(struct detector *detector)
{
	assert_false(detector_finish(detector));
	assert_int_equal(seen.count, expected.count);
	assert_int_equal(seen.sum, expected.sum);
}

static void every_vector_in_every_place_of_the_log(void **unused UNUSED)
{
	struct detector detector;

	for (size_t i = 0; screen_at(i); i++) {
		for (size_t shift = 0; shift < VECTOR_COUNT; shift++) {
			begin(&detector, screen_at(i));
			for (size_t place = 0; place < LOG_ENTRIES; place++)
				add(&detector, solved[(place + shift) % VECTOR_COUNT]);
			finish(&detector);
			assert_int_equal(seen.count, LOG_ENTRIES);
		}
	}
}

/* Flipping bits of a solved block breaks a few conditions at a time. */
static void near_misses(void **unused UNUSED)
{
	struct detector detector;
	uint32_t w[80];

	for (size_t i = 0; screen_at(i); i++) {
		begin(&detector, screen_at(i));
		for (size_t flip = 0; flip < (size_t)VECTOR_COUNT * 512; flip++) {
			memcpy(w, solved[flip / 512], sizeof(w));
			w[flip % 512 / 32] ^= 1U << flip % 32;
			expand(w);
			add(&detector, w);
		}
		finish(&detector);
		assert_in_range(seen.count, 1000, 10000);
	}
}

static void logs_of_any_length(void **unused UNUSED)
{
	struct detector detector;
	uint32_t w[80];

	for (size_t i = 0; screen_at(i); i++) {
		for (size_t length = 1; length <= MAX_BLOCKS; length += length < 70 ? 1 : 31) {
			begin(&detector, screen_at(i));
			for (size_t n = 1; n < length; n++) {
				random_block(w);
				add(&detector, w);
			}
			add(&detector, solved[length % VECTOR_COUNT]);
			finish(&detector);
		}
	}
}

static void check_logging_kernel(const struct screen *screen)
{
	enum {
		ROWS = VECTOR_COUNT + 3
	};
	static uint8_t messages[HASH_MAX_LANES][ROWS * SHA_BLOCK_SIZE];
	struct chain storage[HASH_MAX_LANES][2] = { 0 }, after[HASH_MAX_LANES];
	const uint8_t *blocks[HASH_MAX_LANES];
	void *chains[HASH_MAX_LANES];
	struct detector detector;

	begin(&detector, screen);
	add(&detector, solved[0]); /* waits while the rows go by */
	for (size_t lane = 0; lane < screen->lanes; lane++) {
		after[lane] = storage[lane][0] = random_chain();
		chains[lane] = storage[lane];
		blocks[lane] = messages[lane];
		for (size_t row = 0; row < ROWS; row++) {
			const uint32_t *w = solved[(lane + row) % VECTOR_COUNT];

			store_block(messages[lane] + row * SHA_BLOCK_SIZE, w);
			after[lane] = expect(after[lane], w);
		}
	}
	screen->compress(&detector, chains, blocks, ROWS);
	finish(&detector);
	for (size_t lane = 0; lane < screen->lanes; lane++)
		assert_memory_equal(storage[lane], &after[lane], sizeof(struct chain));
}

static void every_vector_in_every_lane_of_a_kernel(void **unused UNUSED)
{
	for (size_t i = 0; screen_at(i); i++)
		check_logging_kernel(screen_at(i));
}

/* About one random block in twenty is a suspect. Many more would only show as lost speed. */
static void share_of_suspects(void **unused UNUSED)
{
	struct detector detector;
	uint32_t w[80];

	begin(&detector, screen_at(0));
	for (size_t n = 0; n < 40000; n++) {
		for (size_t t = 0; t < 16; t++)
			w[t] = (uint32_t)(next_random() * 0x9e3779b97f4a7c15 >> 24);
		expand(w);
		add(&detector, w);
	}
	finish(&detector);
	assert_in_range(seen.count, 1800, 2160);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_vector_in_every_place_of_the_log),
		cmocka_unit_test(every_vector_in_every_lane_of_a_kernel),
		cmocka_unit_test(near_misses),
		cmocka_unit_test(logs_of_any_length),
		cmocka_unit_test(share_of_suspects),
	};

	return cmocka_run_group_tests(tests, solve_each_vector, NULL);
}
