/* Digest lengths, and KangarooTwelve's tree. Digests are from Python's hashlib and PyCryptodome. */

#include "lib/text.h"
#include "t/unit/hash/support.h"

#define CHUNK ((size_t)8192)

static uint8_t *counting_bytes(size_t size)
{
	uint8_t *bytes = malloc(MAX_OF(size, 1));

	assert_non_null(bytes);
	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(i % 251);
	return bytes;
}

/* The digest of @message is as long as it was asked to be, and the start of @hex. */
static void check_digest(const char *name, size_t digest_size, struct span message, const char *hex)
{
	const struct hash_params params = { .digest_size = digest_size };
	uint8_t expected[HASH_MAX_DIGEST_SIZE + 1] = { 0 };
	uint8_t digest[HASH_MAX_DIGEST_SIZE + 1] = { 0 };
	struct hash_state state;

	assert_true(hex_decode(expected, hex, digest_size));
	assert_int_equal(hash_init_params(&state, hash_by_name(name), NULL, &params, NULL), 0);
	hash_update(&state, message.data, message.size);
	hash_final(digest, &state);
	assert_memory_equal(digest, expected, sizeof(digest));
}

static void every_digest_length(void **unused UNUSED)
{
	for (size_t size = 1; size <= HASH_MAX_DIGEST_SIZE; size++) {
		check_digest("SHAKE-128", size, span_of_string(""),
			     "7f9c2ba4e88f827d616045507605853ed73b8093f6efbc88eb1a6eacfa66ef26"
			     "3cb1eea988004b93103cfb0aeefd2a686e01fa4a58e8a3639ca8a1e3f9ae57e2");
		check_digest("KT128", size, span_of_string(""),
			     "1ac2d450fc3b4205d19da7bfca1b37513c0803577ac7167f06fe2ce1f0ef39e5"
			     "4269c056b8c82e48276038b6d292966cc07a3d4645272e31ff38508139eb0a71");
	}
}

static void refuses_length(const char *name, size_t digest_size)
{
	const struct hash_params params = { .digest_size = digest_size };
	struct hash_state state;

	assert_int_equal(hash_init_params(&state, hash_by_name(name), NULL, &params, NULL),
			 VCS_EINVALID);
}

static void other_lengths_are_refused(void **unused UNUSED)
{
	refuses_length("sha3-256", 16);
	refuses_length("shake128", HASH_MAX_DIGEST_SIZE + 1);
	refuses_length("k12", HASH_MAX_DIGEST_SIZE + 1);
}

/* The count of leaves takes a second byte from 256 on. */
static void many_leaves(void **unused UNUSED)
{
	uint8_t *message = counting_bytes(256 * CHUNK);

	check_digest("k12", 32, span_of(message, 256 * CHUNK - 1),
		     "4f6ab79c62109a79af3ccfb1bfc8d82a9adc397303abcbd49b22387be058b032");
	check_digest("k12", 32, span_of(message, 256 * CHUNK),
		     "4df92021e4e2865374a69e88ee971f1a2f4af14b8fbc149e84301ce37d4192bb");
	free(message);
}

static void check_pieces(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	static const size_t pieces[] = { 167,	    CHUNK - 1,	   CHUNK,	  CHUNK + 1,
					 8 * CHUNK, 3 * CHUNK / 2, 32 * CHUNK + 5 };
	struct hash_job job;

	if (kernel->lanes > 1)
		return;
	job = random_job(algorithm, 0, 66 * CHUNK + 100);
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		struct hash_state state;

		hash_init_with(&state, algorithm, kernel);
		for (size_t done = 0; done < job.size; done += pieces[i])
			hash_update(&state, job.data + done, MIN_OF(pieces[i], job.size - done));
		hash_final(job.digest, &state);
		check_job(algorithm, kernel, &job);
	}
	release_job(&job);
}

static void pieces_across_chunks(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("k12"), check_pieces);
}

/* Totals at and beside the ends of chunks, so messages with and without leaves are mixed. */
static void check_chunk_ends(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	static const size_t chunks[] = { 1, 2, 1, 5, 33, 1, 3 };
	struct hash_job jobs[4 * ARRAY_SIZE(chunks)];

	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		size_t total = chunks[i / 4] * CHUNK - 2 + i % 4;

		jobs[i] = random_job(algorithm, i, total - i);
	}
	check_batch(algorithm, kernel, jobs, ARRAY_SIZE(jobs));
}

static void batches_at_chunk_ends(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("k12"), check_chunk_ends);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_digest_length),
		cmocka_unit_test(other_lengths_are_refused),
		cmocka_unit_test(many_leaves),
		cmocka_unit_test(pieces_across_chunks),
		cmocka_unit_test(batches_at_chunk_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
