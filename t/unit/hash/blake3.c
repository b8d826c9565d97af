/* What the tests of all algorithms do not reach in BLAKE3: its parameters, and tall trees. */

#include "lib/hash/blake3.h"
#include "lib/text.h"
#include "t/unit/hash/support.h"

#define KEY "whats the Elvish word for friend"

/* From b3sum 1.2.0, with the key and the input of BLAKE3's published vectors. */
static const struct vector {
	const char *key;
	size_t size;
	const char *digest;
} vectors[] = {
	{ "", 0,
	  "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"
	  "e00f03e7b69af26b7faaf09fcd333050338ddfe085b8cc869ca98b206c08243a" },
	{ "", 65,
	  "de1e5fa0be70df6d2be8fffd0e99ceaa8eb6e8c93a63f2d8d1c30ecb6b263dee"
	  "0e16e0a4749d6811dd1d6d1265c29729b1b75a9ac346cf93f0e1d7296dfcfd43" },
	{ "", 1024,
	  "42214739f095a406f3fc83deb889744ac00df831c10daa55189b5d121c855af7"
	  "1cf8107265ecdaf8505b95d8fcec83a98a6a96ea5109d2c179c47a387ffbb404" },
	{ "", 1025,
	  "d00278ae47eb27b34faecf67b4fe263f82d5412916c1ffd97c8cb7fb814b8444"
	  "f4c4a22b4b399155358a994e52bf255de60035742ec71bd08ac275a1b51cc6bf" },
	{ "", 8192,
	  "aae792484c8efe4f19e2ca7d371d8c467ffb10748d8a5a1ae579948f718a2a63"
	  "5fe51a27db045a567c1ad51be5aa34c01c6651c4d9b5b5ac5d0fd58cf18dd61a" },
	{ "", 31744,
	  "62b6960e1a44bcc1eb1a611a8d6235b6b4b78f32e7abc4fb4c6cdcce94895c47"
	  "860cc51f2b0c28a7b77304bd55fe73af663c02d3f52ea053ba43431ca5bab7bf" },
	{ KEY, 0,
	  "92b2b75604ed3c761f9d6f62392c8a9227ad0ea3f09573e783f1498a4ed60d26"
	  "b18171a2f22a4b94822c701f107153dba24918c4bae4d2945c20ece13387627d" },
	{ KEY, 65,
	  "c0a4edefa2d2accb9277c371ac12fcdbb52988a86edc54f0716e1591b4326e72"
	  "d5e795f46a596b02d3d4bfb43abad1e5d19211152722ec1f20fef2cd413e3c22" },
	{ KEY, 1024,
	  "75c46f6f3d9eb4f55ecaaee480db732e6c2105546f1e675003687c31719c7ba4"
	  "a78bc838c72852d4f49c864acb7adafe2478e824afe51c8919d06168414c265f" },
	{ KEY, 1025,
	  "357dc55de0c7e382c900fd6e320acc04146be01db6a8ce7210b7189bd664ea69"
	  "362396b77fdc0d2634a552970843722066c3c15902ae5097e00ff53f1e116f1c" },
	{ KEY, 8192,
	  "dc9637c8845a770b4cbf76b8daec0eebf7dc2eac11498517f08d44c8fc00d58a"
	  "4834464159dcbc12a0ba0c6d6eb41bac0ed6585cabfe0aca36a375e6c5480c22" },
	{ KEY, 31744,
	  "efa53b389ab67c593dba624d898d0f7353ab99e4ac9d42302ee64cbf9939a419"
	  "3a7258db2d9cd32a7a3ecfce46144114b15c2fcb68a618a976bd74515d47be08" },
};

static void check_digest_size(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			      const struct vector *vector, const uint8_t *message, size_t size)
{
	struct hash_params params = { .digest_size = size, .key = span_of_string(vector->key) };
	uint8_t *digest = random_bytes(size, 0);
	uint8_t expected[HASH_MAX_DIGEST_SIZE];
	struct hash_state state;

	assert_true(hex_decode(expected, vector->digest, sizeof(expected)));
	assert_int_equal(hash_init_params(&state, algorithm, kernel, &params, NULL), 0);
	hash_update(&state, message, vector->size);
	hash_final(digest, &state);
	assert_memory_equal(digest, expected, size);
	free(digest);
}

static void check_params(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	static const size_t sizes[] = { 1, 31, 32, 33, 64 };
	static uint8_t message[31 * BLAKE3_CHUNK_SIZE];

	if (kernel->lanes > 1)
		return;
	for (size_t i = 0; i < sizeof(message); i++)
		message[i] = i % 251;
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		for (size_t k = 0; k < ARRAY_SIZE(sizes); k++)
			check_digest_size(algorithm, kernel, &vectors[i], message, sizes[k]);
	}
}

static void keys_and_digest_sizes(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("blake3"), check_params);
}

static void parameters_out_of_range(void **unused UNUSED)
{
	const struct hash_params refused[] = {
		{ .digest_size = 65 },
		{ .key = span_of_string("short") },
		{ .key = span_of_string(KEY "!") },
		{ .salt = span_of_string("salt") },
	};
	struct hash_state state;

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_int_equal(
			hash_init_params(&state, hash_by_name("blake3"), NULL, &refused[i], NULL),
			VCS_EINVALID);
}

static void check_in_pieces(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			    size_t prefix_size, size_t size, size_t piece)
{
	struct hash_job job = random_job(algorithm, prefix_size, size);
	struct hash_state state;

	hash_init_with(&state, algorithm, kernel);
	hash_update(&state, job.prefix, prefix_size);
	for (size_t at = 0; at < size; at += piece)
		hash_update(&state, job.data + at, MIN_OF(piece, size - at));
	hash_final(job.digest, &state);
	check_job(algorithm, kernel, &job);
	release_job(&job);
}

static void check_pieces(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	static const size_t pieces[] = { 1, 63, 64, 65, 960, 1023, 1024, 1025, 3072, 9000, 65536 };

	if (kernel->lanes > 1)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		size_t size = pieces[i] < 64 * KIB ? 37 * KIB : 600 * KIB;

		check_in_pieces(algorithm, kernel, 0, size, pieces[i]);
		check_in_pieces(algorithm, kernel, 12, size, pieces[i]);
		check_in_pieces(algorithm, kernel, 12, size - 12, pieces[i]);
	}
}

static void streams_in_pieces(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("blake3"), check_pieces);
}

/* Enough to overflow a window, by messages and by chunks; some are long enough to be streamed. */
static void check_shapes(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	struct hash_job jobs[300];

	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		size_t chunks = i < 200 ? 1 + i % 4 : i < 294 ? (i - 197) / 3 : 128;
		size_t prefix_size = next_random() % (HASH_MAX_PREFIX_SIZE + 1);

		jobs[i] = random_job(algorithm, prefix_size,
				     chunks * BLAKE3_CHUNK_SIZE - prefix_size + i % 3 - 1);
	}
	check_batch(algorithm, kernel, jobs, ARRAY_SIZE(jobs));
}

static void trees_of_many_shapes_in_one_batch(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("blake3"), check_shapes);
}

/* A message would need 4 TiB to get this far. */
static void check_high_chunks(const struct vcs_hash *algorithm UNUSED,
			      const struct hash_kernel *kernel)
{
	const struct blake3_calls *calls = kernel->calls;
	uint8_t outs[BLAKE3_MAX_LANES][BLAKE3_CHAIN_SIZE], expected[2 * BLAKE3_CHAIN_SIZE];
	uint8_t *block = random_bytes(BLAKE3_BLOCK_SIZE, 0);
	struct blake3_run runs[BLAKE3_MAX_LANES];

	for (size_t i = 0; i < calls->lanes; i++)
		runs[i] = (struct blake3_run){ .out = outs[i],
					       .chain = block,
					       .last = block,
					       .chunk = (uint64_t)i << 32,
					       .count = 1,
					       .last_size = BLAKE3_BLOCK_SIZE };
	calls->hash_runs(runs, calls->lanes);
	for (size_t i = 1; i < calls->lanes; i++) {
		blake3_long_output(expected, &runs[i]);
		assert_memory_equal(outs[i], expected, BLAKE3_CHAIN_SIZE);
		assert_memory_not_equal(outs[i], outs[0], BLAKE3_CHAIN_SIZE);
	}
	free(block);
}

static void chunk_counter_has_64_bits(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("blake3"), check_high_chunks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_and_digest_sizes),
		cmocka_unit_test(parameters_out_of_range),
		cmocka_unit_test(streams_in_pieces),
		cmocka_unit_test(trees_of_many_shapes_in_one_batch),
		cmocka_unit_test(chunk_counter_has_64_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
