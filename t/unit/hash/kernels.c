/* Every kernel against the portable code or the library. */

#include "lib/hash/blocks.h"
#include "t/unit/hash/support.h"

#define MAX_LENGTH 1100

/* Equal lengths keep all lanes in step, so no narrower kernel takes over. */
static void check_lengths(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	struct hash_job jobs[HASH_MAX_LANES] = { 0 };

	for (size_t length = 0; length <= MAX_LENGTH; length++) {
		for (size_t i = 0; i < kernel->lanes; i++)
			jobs[i] = random_job(algorithm, 0, length);
		check_batch(algorithm, kernel, jobs, kernel->lanes);
	}
}

static void every_length_in_every_lane(void **unused UNUSED)
{
	check_all_kernels(check_lengths);
}

static void check_prefixes(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	struct hash_job jobs[HASH_MAX_PREFIX_SIZE + 1];
	size_t longest =
		2 * (algorithm->blocks ? algorithm->blocks->block_size : HASH_MAX_BLOCK_SIZE);

	for (size_t length = 0; length <= longest; length++) {
		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
			jobs[i] = random_job(algorithm, i, length);
		check_batch(algorithm, kernel, jobs, ARRAY_SIZE(jobs));
	}
}

static void every_prefix_size(void **unused UNUSED)
{
	check_batch_kernels(check_prefixes);
}

/* In three parts; the state moves house after the first. */
static void check_split(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			const struct hash_job *job, size_t first)
{
	size_t second = next_random() % (job->size - first + 1);
	struct hash_state state, copy;

	hash_init_with(&state, algorithm, kernel);
	hash_update(&state, job->data, first);
	copy = state;
	hash_update(&state, "spoilt", 6);
	hash_update(&copy, job->data + first, second);
	hash_update(&copy, job->data + first + second, job->size - first - second);
	hash_final(job->digest, &copy);
	check_job(algorithm, kernel, job);
}

static void check_splits(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	if (kernel->lanes > 1)
		return;
	for (size_t length = 1; length <= MAX_LENGTH; length++) {
		struct hash_job job = random_job(algorithm, 0, length);
		size_t stride = length <= 70 || length == 130 || length == MAX_LENGTH ? 1 : 251;

		for (size_t first = length % stride; first <= length; first += stride)
			check_split(algorithm, kernel, &job, first);
		release_job(&job);
	}
}

static void streams_split_anywhere(void **unused UNUSED)
{
	check_all_kernels(check_splits);
}

/* One of two neighbouring addresses is aligned for AVX2, and the other only as malloc() aligns. */
static void check_placements(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	const size_t step = _Alignof(max_align_t);
	struct hash_job job;
	uint8_t *memory;

	if (kernel->lanes > 1)
		return;
	job = random_job(algorithm, 0, MAX_LENGTH);
	memory = random_bytes(sizeof(struct hash_state) + step, 0);
	for (size_t offset = 0; offset <= step; offset += step) {
		struct hash_state *state = (void *)(memory + offset);

		hash_init_with(state, algorithm, kernel);
		hash_update(state, job.data, job.size);
		hash_final(job.digest, state);
		check_job(algorithm, kernel, &job);
	}
	free(memory);
	release_job(&job);
}

static void state_may_live_on_the_heap(void **unused UNUSED)
{
	check_all_kernels(check_placements);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_length_in_every_lane),
		cmocka_unit_test(every_prefix_size),
		cmocka_unit_test(streams_split_anywhere),
		cmocka_unit_test(state_may_live_on_the_heap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
