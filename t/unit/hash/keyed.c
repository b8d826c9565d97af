/* SipHash and Poly1305 under keys other than the fallback. */

#include "lib/text.h"
#include "t/unit/hash/support.h"

static void mac(uint8_t *digest, const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		const uint8_t *key, struct span message)
{
	struct hash_params params = { .key = span_of(key, algorithm->limits.max_key_size) };
	struct hash_state state;

	assert_int_equal(hash_init_params(&state, algorithm, kernel, &params, NULL), 0);
	hash_update(&state, message.data, message.size);
	hash_final(digest, &state);
}

static void assert_hex(const uint8_t *digest, size_t size, const char *expected)
{
	char hex[2 * HASH_MAX_DIGEST_SIZE + 1] = { 0 };

	hex_encode(hex, digest, size);
	assert_string_equal(hex, expected);
}

static void assert_mac(const char *name, const uint8_t *key, struct span message,
		       const char *expected)
{
	const struct vcs_hash *algorithm = hash_by_name(name);
	uint8_t digest[HASH_MAX_DIGEST_SIZE];

	for (size_t i = 0; hash_kernel_at(algorithm, i); i++) {
		mac(digest, algorithm, hash_kernel_at(algorithm, i), key, message);
		assert_hex(digest, algorithm->digest_size, expected);
	}
}

/* From libsodium and libhighwayhash. */
static void the_given_key_is_used(void **unused UNUSED)
{
	static const char *const rows[][2] = {
		{ "poly1305", "df30387b99f794f91f8d1d5b8cf20328" },
		{ "siphash", "25ab8f77ac053b73" },
		{ "siphash128", "e9414c88f6d50eb07e56e43281df16cb" },
		{ "siphash13", "6e98d592470bad8a" },
		{ "siptreehash", "cc4bca93854a649b" },
		{ "siptreehash13", "458cce4fa38d4cae" },
	};
	uint8_t key[32], message[1000];

	for (size_t i = 0; i < sizeof(key); i++)
		key[i] = (uint8_t)(255 - i);
	memset(message, 0xff, sizeof(message));
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_mac(rows[i][0], key, span_of(message, sizeof(message)), rows[i][1]);
}

/* Sums that land on or beside the modulus, and a mask that overflows; tags from libsodium. */
static void poly1305_reduces_fully(void **unused UNUSED)
{
	static const struct {
		const char *key, *message, *tag;
	} rows[] = {
		{ "0200000000000000000000000000000000000000000000000000000000000000",
		  "ffffffffffffffffffffffffffffffff", "03000000000000000000000000000000" },
		{ "02000000000000000000000000000000ffffffffffffffffffffffffffffffff",
		  "02000000000000000000000000000000", "03000000000000000000000000000000" },
		{ "0100000000000000000000000000000000000000000000000000000000000000",
		  "fffffffffffffffffffffffffffffffff0ffffffffffffffffffffffffffffff"
		  "11000000000000000000000000000000",
		  "05000000000000000000000000000000" },
		{ "0100000000000000000000000000000000000000000000000000000000000000",
		  "fffffffffffffffffffffffffffffffffbfefefefefefefefefefefefefefefe"
		  "01010101010101010101010101010101",
		  "00000000000000000000000000000000" },
		{ "0200000000000000000000000000000000000000000000000000000000000000",
		  "fdffffffffffffffffffffffffffffff", "faffffffffffffffffffffffffffffff" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		size_t size = strlen(rows[i].message) / 2;
		uint8_t key[32], message[48];

		assert_true(hex_decode(key, rows[i].key, sizeof(key)));
		assert_true(hex_decode(message, rows[i].message, size));
		assert_mac("poly1305", key, span_of(message, size), rows[i].tag);
	}
}

/* Every bit set, in key and message; the SHA-256 of libsodium's tags at each eighth size. */
static void check_largest_limbs(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	uint8_t ones[1024], tags[sizeof(ones) / 8][16], digest[32];

	memset(ones, 0xff, sizeof(ones));
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
		mac(tags[i], algorithm, kernel, ones, span_of(ones, 8 * i));
	hash_buffer(digest, hash_sha256(), tags, sizeof(tags));
	assert_hex(digest, sizeof(digest),
		   "31a98446d347d0543110f68c6db00e2cdc1422f6c2af660131b9d26e7bd2de17");
}

static void poly1305_limbs_do_not_overflow(void **unused UNUSED)
{
	check_kernels_of(hash_by_name("poly1305"), check_largest_limbs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_given_key_is_used),
		cmocka_unit_test(poly1305_reduces_fully),
		cmocka_unit_test(poly1305_limbs_do_not_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
