/* Names, the rules that each entry must keep, and the choice of kernels. */

#include "lib/hash/blocks.h"
#include "lib/hash/cpu.h"
#include "t/unit/hash/support.h"

static void common_spellings(void **unused UNUSED)
{
	assert_ptr_equal(hash_by_name("SHA-1"), hash_sha1());
	assert_ptr_equal(hash_by_name("Sha_256"), hash_sha256());
	assert_string_equal(hash_by_name("BLAKE2b-256")->name, "blake2b");
	assert_string_equal(hash_by_name("HighwayHash-256")->name, "highwayhash");
}

static void unknown_names(void **unused UNUSED)
{
	static const char *const names[] = { "", "-", "sha", "sha25", "sha2566", "sha1 ", "\xff" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_null(hash_by_name(names[i]));
}

static void check_kernel_table(const struct vcs_hash *algorithm)
{
	const struct hash_kernel *last = &algorithm->kernels[algorithm->kernel_count - 1];

	assert_int_equal(last->lanes, 1);
	assert_int_equal(last->needs, 0);
	for (const struct hash_kernel *kernel = algorithm->kernels; kernel <= last; kernel++) {
		assert_in_range(kernel->lanes, 1, HASH_MAX_LANES);
		if (algorithm->batch) /* which reads the rest in its own way */
			continue;
		if (kernel->lanes > 1) {
			assert_in_range(kernel->min_lanes, 2, kernel->lanes);
			assert_non_null(kernel->compress);
		}
		if (kernel->compress)
			assert_in_range(algorithm->blocks->block_size, 1, HASH_MAX_BLOCK_SIZE);
	}
}

static void entries_are_well_formed(void **unused UNUSED)
{
	for (size_t i = 0; hash_at(i); i++) {
		const struct vcs_hash *algorithm = hash_at(i);
		size_t limit = algorithm->flags & HASH_OBJECT_FORMAT ? 32 : HASH_MAX_DIGEST_SIZE;

		assert_ptr_equal(hash_by_name(algorithm->name), algorithm);
		for (size_t n = 0; n < ARRAY_SIZE(algorithm->aliases); n++)
			if (algorithm->aliases[n])
				assert_ptr_equal(hash_by_name(algorithm->aliases[n]), algorithm);
		if (algorithm->limits.max_key_size || algorithm->limits.max_digest_size)
			assert_non_null(algorithm->init_params);
		assert_in_range(algorithm->digest_size, 1, limit);
		assert_int_equal(hash_stream_kernel(algorithm)->lanes, 1);
		check_kernel_table(algorithm);
	}
}

static void feature_lists(void **unused UNUSED)
{
	assert_int_equal(cpu_parse_features(NULL), 0);
	assert_int_equal(cpu_parse_features(",,"), 0);
	assert_int_equal(cpu_parse_features("avx,sha512,s"), 0);
	assert_int_equal(cpu_parse_features("sha,avx2"), CPU_SHA | CPU_AVX2);
	assert_int_equal(cpu_parse_features(" neon, SSE4.1,"), CPU_NEON | CPU_SSE41);
	assert_int_equal(cpu_parse_features("all"), ~0U);
}

static unsigned masked_features(void)
{
	return cpu_parse_features(getenv("VCS_CPU_DISABLE"));
}

static void check_not_masked(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	unsigned needs = kernel->needs | hash_stream_kernel(algorithm)->needs |
			 hash_batch_kernel(algorithm)->needs;

	assert_int_equal(needs & masked_features(), 0);
}

static void masked_kernels_are_not_offered(void **unused UNUSED)
{
	check_all_kernels(check_not_masked);
}

/* Otherwise a fault in detection would quietly take kernels out of use, and out of these tests. */
static void detection_agrees_with_the_compiler(void **unused UNUSED)
{
	unsigned masked = masked_features();

#ifdef __ARM_NEON
	assert_int_equal(cpu_has(CPU_NEON), !(masked & CPU_NEON));
#else
	assert_false(cpu_has(CPU_NEON));
#endif
#ifdef __x86_64__
	assert_int_equal(cpu_has(CPU_SSE41),
			 __builtin_cpu_supports("sse4.1") && !(masked & CPU_SSE41));
	assert_int_equal(cpu_has(CPU_AVX2),
			 __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
				 __builtin_cpu_supports("bmi2") && !(masked & CPU_AVX2));
	assert_int_equal(cpu_has(CPU_AVX512),
			 cpu_has(CPU_AVX2) && __builtin_cpu_supports("avx512bw") &&
				 __builtin_cpu_supports("avx512dq") &&
				 __builtin_cpu_supports("avx512vl") && !(masked & CPU_AVX512));
#ifndef __clang__ /* which has no name for it */
	assert_int_equal(cpu_has(CPU_SHA), __builtin_cpu_supports("sha") && !(masked & CPU_SHA));
#endif
#else
	assert_false(cpu_has(CPU_SSE41) || cpu_has(CPU_AVX2) || cpu_has(CPU_SHA));
#endif
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(common_spellings),
		cmocka_unit_test(unknown_names),
		cmocka_unit_test(entries_are_well_formed),
		cmocka_unit_test(feature_lists),
		cmocka_unit_test(masked_kernels_are_not_offered),
		cmocka_unit_test(detection_agrees_with_the_compiler),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
