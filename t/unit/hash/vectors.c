/* Every kernel against digests that come from elsewhere. */

#include "lib/hash/blocks.h"
#include "lib/text.h"
#include "t/unit/hash/support.h"

#define MAX_LENGTH 1100
#define TWO_BLOCKS "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"
#define HELLO_BLOB "blob 6\0hello\n"

struct vector {
	const char *algorithm;
	const char *pattern; /* repeated to @size bytes; NULL for 0, 1, 2 and so on, modulo 251 */
	size_t period;
	size_t size;
	const char *digest;
};

#define TEXT(text) text, sizeof(text) - 1, sizeof(text) - 1
#define COUNTING(size) NULL, 251, size
#define MILLION_AS "a", 1, 1000000

static const struct vector vectors[] = {
	/* NIST's examples for FIPS 180. */
	{ "sha1", TEXT(""), "da39a3ee5e6b4b0d3255bfef95601890afd80709" },
	{ "sha1", TEXT("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d" },
	{ "sha1", TEXT(TWO_BLOCKS), "84983e441c3bd26ebaae4aa1f95129e5e54670f1" },
	{ "sha1", MILLION_AS, "34aa973cd4c4daa4f61eeb2bdbad27316534016f" },
	{ "sha256", TEXT(""), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" },
	{ "sha256", TEXT("abc"),
	  "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" },
	{ "sha256", TEXT(TWO_BLOCKS),
	  "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1" },
	{ "sha256", MILLION_AS,
	  "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0" },

	/* From libsodium. */
	{ "blake2b", TEXT(""), "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8" },
	{ "blake2b", TEXT("abc"),
	  "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319" },
	{ "blake2b", MILLION_AS,
	  "0741850f36cba4259628355d1073e24ddb9ca0e1bfac36fd39ae5dc2101e23a4" },

	/* From Google's libhighwayhash; the counting ones are its published test inputs. */
	{ "highwayhash", COUNTING(0),
	  "f574c8c22a4844dd1f35c713730146d9ff1487b9ccbeaeb3f41d75453123da41" },
	{ "highwayhash", COUNTING(1),
	  "54825fe4bc41b9ed0fc6ca3def440de2474a32cb9b1b657284e475b24c627320" },
	{ "highwayhash", COUNTING(3),
	  "5cd9d10dd7a00a48d0d111697c5e22895a86bb8b6b42a88e22c7e190c3fb3de2" },
	{ "highwayhash", COUNTING(15),
	  "2e604278700519c146b1018501dbc362c10634fa17adf58547c3fed47bf884c8" },
	{ "highwayhash", COUNTING(16),
	  "1fcdb6a189d91af5d97b622ad675f0f7068af279f5d5017e9f4d176ac115d41a" },
	{ "highwayhash", COUNTING(31),
	  "4d641a6076e28068dab70fb1208b72b36ed110060612bdd0f22e4533ef14ef8a" },
	{ "highwayhash", COUNTING(32),
	  "fec3a139908ce3bc8912c1a32663d542a9aefc64f79555e3995a47c96b3cb0c9" },
	{ "highwayhash", COUNTING(33),
	  "e5a634f0cb1501f6d046cebf75ea366c90597282d3c8173b357a0011eda2da7e" },
	{ "highwayhash", COUNTING(64),
	  "7524c16affe6d890f2c1da6e192a421a02b08e1ffe65379ebecf51c3c4d7bdc1" },
	{ "highwayhash", MILLION_AS,
	  "0e106f8721037cc4ae362ed8e7373c06fbc19cec5e317d6cd825600e85314d12" },

	/* Object ids, which can never change. */
	{ "sha1", TEXT(HELLO_BLOB), "ce013625030ba8dba906f756967f9e9ca394464a" },
	{ "sha256", TEXT(HELLO_BLOB),
	  "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4" },
	{ "blake2b", TEXT(HELLO_BLOB),
	  "70db830982e4759d236ea53d04143bc41b88d118986086d2fbd189f5ef5b9b4d" },
	{ "highwayhash", TEXT(HELLO_BLOB),
	  "bf07f87b9a693f9b7c2ee5c4b68c345aa3911f97df13f23973bf26800b4f918f" },
};

/*
 * SHA-256 over the digests of COUNTING(0) to COUNTING(MAX_LENGTH), as Python's hashlib, libsodium
 * and libhighwayhash give them. This covers what all our kernels share, such as the padding.
 */
static const struct {
	const char *algorithm;
	const char *digest;
} sweeps[] = {
	{ "sha1", "6e73634f2562476197884b6807d8286c0006a675c23cdd50c8884341388b42c0" },
	{ "sha256", "da065e1424b4e31be28ab4673235903a28a117539bc731c8ff3499e07e1c973e" },
	{ "blake2b", "786a08f311bf3bb4aee4b75421b6946e7549dc2c6a2454bf939ed10915ef393e" },
	{ "highwayhash", "d56d7c71b9aaeaaa48d5d3a76da5cb6761330ad951607dae9dbe0c0cbe9630d3" },
};

static void assert_digest(const uint8_t *digest, const struct vcs_hash *algorithm,
			  const char *expected)
{
	char hex[2 * HASH_MAX_DIGEST_SIZE + 1] = { 0 };

	hex_encode(hex, digest, algorithm->digest_size);
	assert_string_equal(hex, expected);
}

static uint8_t *message_of(const struct vector *vector)
{
	uint8_t *message = malloc(MAX_OF(vector->size, 1));

	assert_non_null(message);
	for (size_t i = 0, at = 0; i < vector->size; i++) {
		message[i] = vector->pattern ? (uint8_t)vector->pattern[at] : (uint8_t)at;
		if (++at == vector->period)
			at = 0;
	}
	return message;
}

static void check_vector(const struct vector *vector, const struct vcs_hash *algorithm,
			 const struct hash_kernel *kernel)
{
	uint8_t digests[HASH_MAX_LANES][HASH_MAX_DIGEST_SIZE] = { 0 };
	struct hash_job jobs[HASH_MAX_LANES] = { 0 };
	uint8_t *message = message_of(vector);

	for (size_t i = 0; i < kernel->lanes; i++)
		jobs[i] = (struct hash_job){ .data = message,
					     .size = vector->size,
					     .digest = digests[i] };
	hash_batch_with(algorithm, kernel, jobs, kernel->lanes);
	free(message);
	for (size_t i = 0; i < kernel->lanes; i++)
		assert_digest(digests[i], algorithm, vector->digest);
}

static void check_vectors(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	size_t checked = 0;

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		if (hash_by_name(vectors[i].algorithm) == algorithm) {
			check_vector(&vectors[i], algorithm, kernel);
			checked++;
		}
	}
	if (!checked)
		fail_msg("%s has no test vector", algorithm->name);
}

static void vectors_in_every_lane_of_every_kernel(void **unused UNUSED)
{
	check_all_kernels(check_vectors);
}

static void sweeps_through_the_default_kernels(void **unused UNUSED)
{
	static uint8_t digests[(MAX_LENGTH + 1) * HASH_MAX_DIGEST_SIZE];
	static struct hash_job jobs[MAX_LENGTH + 1];
	uint8_t *message = message_of(&(struct vector){ NULL, COUNTING(MAX_LENGTH), NULL });
	uint8_t digest[HASH_MAX_DIGEST_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(sweeps); i++) {
		const struct vcs_hash *algorithm = hash_by_name(sweeps[i].algorithm);
		size_t width = algorithm->digest_size;

		for (size_t size = 0; size <= MAX_LENGTH; size++)
			jobs[size] =
				(struct hash_job){ NULL, 0, message, size, digests + size * width };
		hash_batch(algorithm, jobs, ARRAY_SIZE(jobs));
		hash_buffer(digest, hash_sha256(), digests, ARRAY_SIZE(jobs) * width);
		assert_digest(digest, hash_sha256(), sweeps[i].digest);

		for (size_t size = 0; size <= MAX_LENGTH; size++) {
			hash_buffer(digest, algorithm, message, size);
			assert_memory_equal(digest, jobs[size].digest, width);
		}
	}
	free(message);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(vectors_in_every_lane_of_every_kernel),
		cmocka_unit_test(sweeps_through_the_default_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
