/* HighwayHash's keys, and loads that ASan cannot see. */

#include <sys/mman.h>
#include <unistd.h>

#include "lib/hash/highwayhash.h"
#include "lib/text.h"
#include "t/unit/hash/support.h"

/* From libhighwayhash: the bytes 0 to 76 under the key 255, 248, 241 and so on. */
static const struct {
	const char *name;
	const char *keyed;
} widths[] = {
	{ "highwayhash64", "276c256b512280fc" },
	{ "highwayhash128", "fe246e4fbcc1a714d74a4ae5743a4a27" },
	{ "highwayhash", "4e3c7b5b3e7e49f7ffc9cb914c1b12d9b7c3fa096c881fab32eb4fe33ace59cf" },
};

static void check_each_width(kernel_check *check)
{
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++)
		check_kernels_of(hash_by_name(widths[i].name), check);
}

static void hash_keyed(uint8_t *digest, const struct vcs_hash *algorithm,
		       const struct hash_kernel *kernel, struct span key, struct span message)
{
	struct hash_params params = { .key = key };
	struct hash_state state;

	assert_int_equal(hash_init_params(&state, algorithm, kernel, &params, NULL), 0);
	hash_update(&state, message.data, message.size);
	hash_final(digest, &state);
}

static void check_keys(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	uint8_t key[HIGHWAY_KEY_SIZE], counting[77], digest[32], expected[32];
	struct span message = { counting, sizeof(counting) };
	size_t size = algorithm->digest_size;

	if (kernel->lanes > 1)
		return;
	for (size_t i = 0; i < sizeof(key); i++)
		key[i] = (uint8_t)(255 - 7 * i);
	for (size_t i = 0; i < sizeof(counting); i++)
		counting[i] = (uint8_t)i;

	assert_true(hex_decode(expected, (const uint8_t *)widths[size / 16].keyed, size));
	hash_keyed(digest, algorithm, kernel, (struct span){ key, sizeof(key) }, message);
	assert_memory_equal(digest, expected, size);

	hash_buffer(expected, algorithm, counting, sizeof(counting));
	hash_keyed(digest, algorithm, kernel, (struct span){ counting, sizeof(key) }, message);
	assert_memory_equal(digest, expected, size);
	hash_keyed(digest, algorithm, kernel, (struct span){ 0 }, message);
	assert_memory_equal(digest, expected, size);
}

static void own_key_or_the_default(void **unused UNUSED)
{
	check_each_width(check_keys);
}

static void other_parameters_are_refused(void **unused UNUSED)
{
	static const uint8_t zeros[HIGHWAY_KEY_SIZE + 1];
	const struct hash_params refused[] = {
		{ .key = { zeros, HIGHWAY_KEY_SIZE - 1 } },
		{ .key = { zeros, HIGHWAY_KEY_SIZE + 1 } },
		{ .salt = { zeros, 8 } },
		{ .digest_size = 16 },
	};
	const struct vcs_hash *algorithm = hash_by_name("highwayhash");
	struct hash_state state;

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_int_equal(hash_init_params(&state, algorithm, NULL, &refused[i], NULL),
				 VCS_EINVALID);
}

static void check_at(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		     const uint8_t *data, size_t size)
{
	uint8_t digests[HASH_MAX_LANES][32];
	struct hash_job jobs[HASH_MAX_LANES] = { 0 };

	for (size_t i = 0; i < kernel->lanes; i++)
		jobs[i] = (struct hash_job){ .data = data, .size = size, .digest = digests[i] };
	hash_batch_with(algorithm, kernel, jobs, kernel->lanes);
	for (size_t i = 0; i < kernel->lanes; i++)
		check_job(algorithm, kernel, &jobs[i]);
}

static void check_page_edges(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	uint8_t *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(pages, MAP_FAILED);
	assert_int_equal(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
	for (size_t i = 0; i < page; i++)
		pages[page + i] = (uint8_t)next_random();
	for (size_t size = 0; size <= 3 * HIGHWAY_PACKET_SIZE; size++) {
		check_at(algorithm, kernel, pages + page, size);
		check_at(algorithm, kernel, pages + 2 * page - size, size);
	}
	munmap(pages, 3 * page);
}

static void nothing_beside_the_message_is_read(void **unused UNUSED)
{
	check_each_width(check_page_edges);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(own_key_or_the_default),
		cmocka_unit_test(other_parameters_are_refused),
		cmocka_unit_test(nothing_beside_the_message_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
