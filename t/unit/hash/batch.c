/* The scheduler: on the real kernels, and on made-up ones that run anywhere and count their work.
 */

#include "lib/hash/blocks.h"
#include "t/unit/hash/support.h"

#define MAX_JOBS 48
#define WIDE_LANES 8

static void check_mixed(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	struct hash_job jobs[MAX_JOBS] = { 0 };

	for (size_t count = 0; count <= MAX_JOBS; count += count < HASH_MAX_LANES + 2 ? 1 : 10) {
		for (size_t i = 0; i < count; i++) {
			size_t limit = (size_t)1 << next_random() % 15;
			size_t prefix_size = next_random() % (HASH_MAX_PREFIX_SIZE + 1);

			jobs[i] = random_job(algorithm, prefix_size, next_random() % limit);
		}
		check_batch(algorithm, kernel, jobs, count);
	}
}

static void mixed_lengths(void **unused UNUSED)
{
	check_batch_kernels(check_mixed);
}

static size_t wide_steps, narrow_steps;

static void compress_each(void *const chains[], const uint8_t *const blocks[], size_t count,
			  size_t lanes)
{
	for (size_t i = 0; i < lanes; i++)
		hash_stream_kernel(hash_sha256())->compress(&chains[i], &blocks[i], count);
}

static void compress_wide(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	wide_steps += count;
	compress_each(chains, blocks, count, WIDE_LANES);
}

static void compress_narrow(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	narrow_steps += count;
	compress_each(chains, blocks, count, 1);
}

/* SHA-256 with eight lanes that pay from three messages on. */
static struct vcs_hash eight_lanes(hash_compress_fn *narrow)
{
	static struct hash_kernel kernels[] = {
		{ .name = "wide", .lanes = WIDE_LANES, .min_lanes = 3, .compress = compress_wide },
		{ .name = "narrow", .lanes = 1 },
	};
	struct vcs_hash algorithm = *hash_sha256();

	kernels[1].compress = narrow;
	algorithm.kernels = kernels;
	algorithm.kernel_count = ARRAY_SIZE(kernels);
	wide_steps = narrow_steps = 0;
	return algorithm;
}

static void spare_lanes_do_no_harm(void **unused UNUSED)
{
	struct vcs_hash algorithm = eight_lanes(compress_narrow);

	check_mixed(&algorithm, algorithm.kernels);
	assert_true(wide_steps && narrow_steps);
}

static void tail_stays_wide_if_the_library_cannot_resume(void **unused UNUSED)
{
	struct vcs_hash algorithm = eight_lanes(NULL);

	check_mixed(&algorithm, algorithm.kernels);
	assert_true(wide_steps);
}

/* Hashes @shorts messages of 2 blocks, then one of 100, padding included. */
static void hash_shorts_then_long(size_t shorts)
{
	struct vcs_hash algorithm = eight_lanes(compress_narrow);
	struct hash_job jobs[351];

	for (size_t i = 0; i < shorts; i++)
		jobs[i] = random_job(&algorithm, 10, 64);
	jobs[shorts] = random_job(&algorithm, 10, (size_t)99 * 64);
	check_batch(&algorithm, algorithm.kernels, jobs, shorts + 1);
}

static void long_message_starts_first_and_lanes_refill(void **unused UNUSED)
{
	hash_shorts_then_long(350); /* just fills the other seven lanes */
	assert_int_equal(wide_steps, 100);
	assert_int_equal(narrow_steps, 0);
}

static void tail_goes_to_the_narrow_kernel(void **unused UNUSED)
{
	hash_shorts_then_long(7);
	assert_int_equal(wide_steps, 2);
	assert_int_equal(narrow_steps, 98);
}

static void lone_message_is_a_plain_stream(void **unused UNUSED)
{
	hash_shorts_then_long(0);
	assert_int_equal(wide_steps + narrow_steps, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mixed_lengths),
		cmocka_unit_test(spare_lanes_do_no_harm),
		cmocka_unit_test(tail_stays_wide_if_the_library_cannot_resume),
		cmocka_unit_test(long_message_starts_first_and_lanes_refill),
		cmocka_unit_test(tail_goes_to_the_narrow_kernel),
		cmocka_unit_test(lone_message_is_a_plain_stream),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
