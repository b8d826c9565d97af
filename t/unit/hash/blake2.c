/*
 * BLAKE2's parameters and counters. Each expected value is the SHA-256 of a series of digests from
 * Python's hashlib or, for BLAKE2bp and BLAKE2sp, from libb2.
 */

#include "lib/hash/blake2.h"
#include "lib/text.h"
#include "t/unit/hash/support.h"

struct series {
	const struct vcs_hash *algorithm;
	const struct hash_kernel *kernel;
	struct hash_state digests;
};

static uint8_t counting[1025];

static struct span bytes_from(size_t first, size_t size)
{
	return (struct span){ counting + first, size };
}

static void add_digest(struct series *series, const struct hash_params *params, size_t size)
{
	uint8_t *digest = random_bytes(params->digest_size, 0);
	struct hash_state state;

	assert_int_equal(hash_init_params(&state, series->algorithm, series->kernel, params, NULL),
			 0);
	hash_update(&state, counting, size);
	hash_final(digest, &state);
	hash_update(&series->digests, digest, params->digest_size);
	free(digest);
}

static void check_family(const char *name, void (*add_digests)(struct series *),
			 const char *expected)
{
	struct series series = { .algorithm = hash_by_name(name) };

	for (size_t i = 0; (series.kernel = hash_kernel_at(series.algorithm, i)); i++) {
		uint8_t digest[32];
		char hex[2 * sizeof(digest) + 1] = { 0 };

		if (series.kernel->lanes > 1)
			continue;
		hash_init(&series.digests, hash_sha256());
		add_digests(&series);
		hash_final(digest, &series.digests);
		hex_encode(hex, digest, sizeof(digest));
		assert_string_equal(hex, expected);
	}
}

static void add_keyed(struct series *series)
{
	static const size_t sizes[] = { 0, 1, 128, 129, 449, 1025 };
	size_t most = series->algorithm->limits.max_key_size;

	for (size_t key = 0; key <= most; key++) {
		struct hash_params params = { .digest_size = most - key % most,
					      .key = bytes_from(1, key) };

		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
			add_digest(series, &params, sizes[i]);
	}
}

static void every_key_and_digest_size(void **unused UNUSED)
{
	check_family("blake2b", add_keyed,
		     "78e791633004c6d0be780116413d5eb61ec878cb594852506e25d55da2e2356e");
	check_family("blake2b-512", add_keyed,
		     "78e791633004c6d0be780116413d5eb61ec878cb594852506e25d55da2e2356e");
	check_family("blake2s", add_keyed,
		     "6a9d65667ef034fba298b29ba029d386688148cdbc4b29e5144ab75857ee3405");
	check_family("blake2bp", add_keyed,
		     "7cf41deecc207114271a4b589985b9e01e7e803388ea8a11ba49397bf5d36585");
	check_family("blake2sp", add_keyed,
		     "22caf5e9d0bb0651201c39749d39bd5af351d184302d57437c563c9b97070c9a");
}

static void add_salted(struct series *series)
{
	size_t most = series->algorithm->limits.max_salt_size;

	for (size_t salt = 0; salt <= most; salt++) {
		struct hash_params params = { .digest_size = 32,
					      .salt = bytes_from(2, salt),
					      .personal = bytes_from(3, most - salt) };

		add_digest(series, &params, 200);
	}
}

static void every_salt_and_personalisation_size(void **unused UNUSED)
{
	check_family("blake2b", add_salted,
		     "33a775e4ba21ea088a8350859bc85a1d90a684152c12df4b1f6f84cab62d46a6");
	check_family("blake2s", add_salted,
		     "6d849047d251fd9946f932d83c82d9d6a602f0b30eddf694ea8558ae729727f4");
}

static void add_nodes(struct series *series)
{
	const struct hash_limits *limits = &series->algorithm->limits;
	const struct hash_tree trees[] = {
		{ .depth = 1 },
		{ 2, 3, 0x04050607, 0x08090a0b0c0d, 14, 15, true },
		{ 255, 255, UINT32_MAX, limits->max_node_offset, 255,
		  (uint8_t)limits->max_digest_size, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(trees); i++) {
		struct hash_params params = { 32, bytes_from(1, 7), bytes_from(2, 5),
					      bytes_from(3, 3), &trees[i] };

		add_digest(series, &params, 200);
	}
}

static void tree_parameters(void **unused UNUSED)
{
	check_family("blake2b", add_nodes,
		     "0a973e420ddd972db09787c5f833f6910c12d7645d127b89b873c8dba083d55b");
	check_family("blake2s", add_nodes,
		     "3737e5271c19cef374e2385422cb9e0cd91d6633d6a3bf4f78fb8e85eb3d9caf");
}

/* Hashing 4 GiB would take too long, so the counter starts just short of that. */
static void check_carry(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	const uint64_t start = ((uint64_t)1 << 32) - BLAKE2S_BLOCK_SIZE;
	const struct hash_kernel *portable = &algorithm->kernels[algorithm->kernel_count - 1];
	struct blake2_chain chains[HASH_MAX_LANES + 1];
	const uint8_t *blocks[ARRAY_SIZE(chains)];
	void *pointers[ARRAY_SIZE(chains)];
	size_t counter = BLAKE2_COUNTER * sizeof(uint32_t);

	for (size_t i = 0; i < ARRAY_SIZE(chains); i++) {
		algorithm->blocks->start(&chains[i], algorithm);
		store_le64(chains[i].words + counter, start);
		pointers[i] = &chains[i];
		blocks[i] = counting;
	}
	portable->compress(pointers, blocks, 3);
	kernel->compress(pointers + 1, blocks, 3);
	for (size_t i = 1; i <= kernel->lanes; i++) {
		assert_int_equal(load_le64(chains[i].words + counter),
				 start + 3 * BLAKE2S_BLOCK_SIZE);
		assert_memory_equal(chains[i].words, chains[0].words, counter);
	}
}

static void blake2s_counts_past_32_bits(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("blake2s"), check_carry);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_and_digest_size),
		cmocka_unit_test(every_salt_and_personalisation_size),
		cmocka_unit_test(tree_parameters),
		cmocka_unit_test(blake2s_counts_past_32_bits),
	};

	for (size_t i = 0; i < sizeof(counting); i++)
		counting[i] = (uint8_t)(i % 251);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
