/* No way through streams and batches skips the detector. Linked with forced_verdict.c. */

#include "t/unit/hash/sha1dc/plain.h"

#define JOBS (HASH_MAX_LANES + 3)

static const uint8_t zeros[20];
static uint8_t guilty[SHA_BLOCK_SIZE];

static int find_guilty_block(void **unused UNUSED)
{
	uint32_t w[80];

	find_block(w, 1U << 27);
	store_block(guilty, w);
	return 0;
}

/* Puts the block at @offset in the message, which may be within its prefix. */
static void plant(const struct hash_job *job, size_t offset)
{
	for (size_t i = 0; i < sizeof(guilty); i++) {
		size_t at = offset + i;
		const uint8_t *to = at < job->prefix_size ? job->prefix + at :
							    job->data + (at - job->prefix_size);

		*(uint8_t *)to = guilty[i];
	}
}

/* Job @culprit has @blocks whole blocks, of which number @place is guilty; the others, @others. */
static void check_batch_with_culprit(const struct hash_kernel *kernel, size_t count, size_t culprit,
				     size_t blocks, size_t place, size_t others)
{
	struct hash_job jobs[JOBS] = { 0 };

	for (size_t i = 0; i < count; i++)
		jobs[i] = random_job(hash_sha1dc(), 10,
				     (i == culprit ? blocks : others) * SHA_BLOCK_SIZE - 10 +
					     i % 2 * 60);
	plant(&jobs[culprit], place * SHA_BLOCK_SIZE);
	hash_batch_with(hash_sha1dc(), kernel, jobs, count);
	for (size_t i = 0; i < count; i++) {
		if (i == culprit)
			assert_memory_equal(jobs[i].digest, zeros, sizeof(zeros));
		else
			check_job(hash_sha1(), kernel, &jobs[i]);
		release_job(&jobs[i]);
	}
}

static void check_lanes(const struct vcs_hash *unused UNUSED, const struct hash_kernel *kernel)
{
	for (size_t count = 1; count <= JOBS; count++) {
		for (size_t culprit = 0; culprit < count; culprit++) {
			for (size_t place = 0; place < 3; place++)
				check_batch_with_culprit(kernel, count, culprit, 3, place, 3);
		}
	}
}

static void any_lane_of_any_kernel(void **unused UNUSED)
{
	check_kernels_of(hash_sha1dc(), check_lanes);
}

static void check_tail(const struct vcs_hash *unused UNUSED, const struct hash_kernel *kernel)
{
	for (size_t place = 0; place < 300; place += 13)
		check_batch_with_culprit(kernel, JOBS, place % JOBS, 300, place, 2);
}

static void the_tail_of_a_batch(void **unused UNUSED)
{
	check_kernels_of(hash_sha1dc(), check_tail);
}

static void hash_in_pieces(const struct hash_job *job, const struct hash_kernel *kernel,
			   size_t piece)
{
	struct hash_state state;

	hash_init_with(&state, hash_sha1dc(), kernel);
	for (size_t at = 0; at < job->size; at += piece)
		hash_update(&state, job->data + at, MIN_OF(piece, job->size - at));
	hash_final(job->digest, &state);
}

static void check_stream(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	static const size_t pieces[] = { 7, 64, 1000, 2048, 2049, 30000, SIZE_MAX };

	for (size_t place = 0; kernel->lanes == 1 && place < 600; place += place < 70 ? 1 : 53) {
		size_t after = place % 3 ? place % 64 : 5000;
		struct hash_job job =
			random_job(algorithm, 0, (place + 1) * SHA_BLOCK_SIZE + after);

		hash_in_pieces(&job, kernel, pieces[place % ARRAY_SIZE(pieces)]);
		check_job(hash_sha1(), kernel, &job);
		plant(&job, place * SHA_BLOCK_SIZE);
		for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
			memset(job.digest, 1, sizeof(zeros));
			hash_in_pieces(&job, kernel, pieces[i]);
			assert_memory_equal(job.digest, zeros, sizeof(zeros));
		}
		release_job(&job);
	}
}

static void any_place_in_a_stream(void **unused UNUSED)
{
	check_kernels_of(hash_sha1dc(), check_stream);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_lane_of_any_kernel),
		cmocka_unit_test(the_tail_of_a_batch),
		cmocka_unit_test(any_place_in_a_stream),
	};

	return cmocka_run_group_tests(tests, find_guilty_block, NULL);
}
