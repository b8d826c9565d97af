#ifndef T_UNIT_HASH_SUPPORT_H
#define T_UNIT_HASH_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lib/byteorder.h"
#include "lib/hash/hash.h"

typedef void kernel_check(const struct vcs_hash *algorithm, const struct hash_kernel *kernel);

static inline void check_kernels_of(const struct vcs_hash *algorithm, kernel_check *check)
{
	assert_non_null(hash_kernel_at(algorithm, 0));
	for (size_t i = 0; hash_kernel_at(algorithm, i); i++)
		check(algorithm, hash_kernel_at(algorithm, i));
}

static inline void check_all_kernels(kernel_check *check)
{
	for (size_t i = 0; hash_at(i); i++)
		check_kernels_of(hash_at(i), check);
}

/* For checks of batches. Plain loops over streams are all alike, so SHA-256's stands for them. */
static inline void check_batch_kernels(kernel_check *check)
{
	for (size_t i = 0; hash_at(i); i++) {
		const struct vcs_hash *algorithm = hash_at(i);
		const struct hash_kernel *kernel;

		for (size_t k = 0; (kernel = hash_kernel_at(algorithm, k)); k++) {
			if (kernel->lanes > 1 || algorithm->batch || algorithm == hash_sha256())
				check(algorithm, kernel);
		}
	}
}

/* The same sequence on every run (xorshift). */
static inline uint32_t next_random(void)
{
	static uint32_t x = 1;

	x ^= x << 13;
	x ^= x >> 17;
	x ^= x << 5;
	return x;
}

/* Random bytes that end where their allocation does, so that ASan sees any access past them. */
static inline uint8_t *random_bytes(size_t size, size_t misalignment)
{
	uint8_t *bytes = malloc(MAX_OF(misalignment + size, 1));

	assert_non_null(bytes);
	bytes += misalignment;
	for (size_t i = 0; i + 4 <= size; i += 4)
		store_le32(bytes + i, next_random());
	for (size_t i = size - size % 4; i < size; i++)
		bytes[i] = (uint8_t)next_random();
	return bytes;
}

/* Each job's pointers are this far past an aligned address. */
static inline size_t misalignment_of(const struct hash_job *job)
{
	return (job->size / 3 + job->prefix_size) % 32;
}

static inline struct hash_job random_job(const struct vcs_hash *algorithm, size_t prefix_size,
					 size_t size)
{
	struct hash_job job = { .prefix_size = prefix_size, .size = size };
	size_t misalignment = misalignment_of(&job);

	job.prefix = prefix_size ? random_bytes(prefix_size, misalignment) : NULL;
	job.data = size ? random_bytes(size, misalignment) : NULL;
	job.digest = random_bytes(algorithm->digest_size, misalignment);
	return job;
}

static inline void release_job(struct hash_job *job)
{
	size_t misalignment = misalignment_of(job);

	if (job->prefix)
		free((void *)(job->prefix - misalignment));
	if (job->data)
		free((void *)(job->data - misalignment));
	free(job->digest - misalignment);
}

/* Compares with one stream through the last kernel: the portable code, or a library. */
static inline void check_job(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			     const struct hash_job *job)
{
	uint8_t expected[HASH_MAX_DIGEST_SIZE];
	struct hash_state state;

	hash_init_with(&state, algorithm, &algorithm->kernels[algorithm->kernel_count - 1]);
	hash_update(&state, job->prefix, job->prefix_size);
	hash_update(&state, job->data, job->size);
	hash_final(expected, &state);
	if (memcmp(job->digest, expected, algorithm->digest_size) != 0)
		fail_msg("%s, %s: wrong digest of %zu + %zu bytes", algorithm->name, kernel->name,
			 job->prefix_size, job->size);
}

/* Runs jobs from random_job() as one batch, checks them and releases them. */
static inline void check_batch(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			       struct hash_job *jobs, size_t count)
{
	hash_batch_with(algorithm, kernel, jobs, count);
	for (size_t i = 0; i < count; i++) {
		check_job(algorithm, kernel, &jobs[i]);
		release_job(&jobs[i]);
	}
}

#endif
