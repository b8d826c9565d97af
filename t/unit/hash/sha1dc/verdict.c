/* The real verdict: on made-up chains, on harmless messages, and on published collisions. */

#include "lib/file.h"
#include "t/unit/hash/sha1dc/plain.h"

static void only_equal_chains_collide(void **unused UNUSED)
{
	struct suspects suspects = { .lanes = HASH_MAX_LANES };

	for (size_t lane = 0; lane < HASH_MAX_LANES; lane++) {
		for (size_t i = 0; i < ARRAY_SIZE(suspects.own_chains); i++) {
			suspects.own_chains[i] = next_random();
			suspects.other_chains[i] =
				suspects.own_chains[i] + (i % HASH_MAX_LANES != lane);
		}
		suspects.count = lane;
		assert_false(suspects_collide(&suspects));
		suspects.count = lane + 1;
		assert_true(suspects_collide(&suspects));
		for (size_t at = lane; at < ARRAY_SIZE(suspects.own_chains); at += HASH_MAX_LANES) {
			suspects.other_chains[at] ^= 1;
			assert_false(suspects_collide(&suspects));
			suspects.other_chains[at] ^= 1;
		}
	}
}

static void check_digests(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	struct hash_job jobs[40];

	for (size_t round = 0; round < 2 * ARRAY_SIZE(jobs); round++) {
		size_t count = round / 2;

		for (size_t i = 0; i < count; i++)
			jobs[i] = random_job(algorithm, next_random() % 33,
					     next_random() % (round % 2 ? 200 : 5000));
		hash_batch_with(algorithm, kernel, jobs, count);
		for (size_t i = 0; i < count; i++) {
			check_job(hash_sha1(), kernel, &jobs[i]);
			check_job(algorithm, kernel, &jobs[i]);
			release_job(&jobs[i]);
		}
	}
}

static void harmless_messages_get_their_sha1(void **unused UNUSED)
{
	check_kernels_of(hash_sha1dc(), check_digests);
}

static void check_collision(const struct hash_kernel *kernel, struct span file)
{
	struct hash_job jobs[HASH_MAX_LANES];
	uint8_t digests[HASH_MAX_LANES][20];
	uint8_t *harmless = random_bytes(file.size, 0);

	for (size_t lane = 0; lane < kernel->lanes; lane++) {
		for (size_t i = 0; i < kernel->lanes; i++)
			jobs[i] = (struct hash_job){ .data = i == lane ? file.data : harmless,
						     .size = file.size,
						     .digest = digests[i] };
		hash_batch_with(hash_sha1dc(), kernel, jobs, kernel->lanes);
		for (size_t i = 0; i < kernel->lanes; i++)
			assert_int_equal(!load_le64(digests[i]), i == lane);
	}
	free(harmless);
}

/* $VCS_COLLISIONS is a folder with the files of SHAttered (2017) and "SHA-1 is a Shambles" (2020).
 */
static void published_collisions(void **unused UNUSED)
{
	static const char *const names[] = { "shattered-1.pdf", "shattered-2.pdf",
					     "sha-mbles-1.bin", "sha-mbles-2.bin" };
	const char *folder = getenv("VCS_COLLISIONS");

	if (!folder)
		skip();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct buffer file = { 0 };
		struct path path;

		assert_int_equal(path_join(&path, folder, names[i], NULL), 0);
		assert_int_equal(file_read(&file, path.text, NULL), 0);
		for (size_t k = 0; hash_kernel_at(hash_sha1dc(), k); k++)
			check_collision(hash_kernel_at(hash_sha1dc(), k), buffer_span(&file));
		buffer_release(&file);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_equal_chains_collide),
		cmocka_unit_test(harmless_messages_get_their_sha1),
		cmocka_unit_test(published_collisions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
