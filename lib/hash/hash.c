#include "lib/hash/hash.h"

#include "lib/hash/blocks.h"
#include "lib/hash/cpu.h"

const struct hash_kernel *hash_kernel_at(const struct vcs_hash *algorithm, size_t index)
{
	for (size_t i = 0; i < algorithm->kernel_count; i++) {
		if (cpu_has(algorithm->kernels[i].needs) && !index--)
			return &algorithm->kernels[i];
	}
	return NULL;
}

const struct hash_kernel *hash_stream_kernel(const struct vcs_hash *algorithm)
{
	const struct hash_kernel *kernel = algorithm->kernels;

	while (kernel->lanes > 1 || !cpu_has(kernel->needs))
		kernel++;
	return kernel;
}

const struct hash_kernel *hash_batch_kernel(const struct vcs_hash *algorithm)
{
	return hash_kernel_at(algorithm, 0);
}

void hash_init_with(struct hash_state *state, const struct vcs_hash *algorithm,
		    const struct hash_kernel *kernel)
{
	state->algorithm = algorithm;
	state->kernel = kernel;
	state->digest_size = algorithm->digest_size;
	algorithm->init(state);
}

void hash_init(struct hash_state *state, const struct vcs_hash *algorithm)
{
	hash_init_with(state, algorithm, hash_stream_kernel(algorithm));
}

void hash_update(struct hash_state *state, const void *data, size_t size)
{
	if (size)
		state->algorithm->update(state, data, size);
}

void hash_final(uint8_t *digest, struct hash_state *state)
{
	state->algorithm->final(digest, state);
}

void hash_buffer(uint8_t *digest, const struct vcs_hash *algorithm, const void *data, size_t size)
{
	const struct hash_kernel *kernel = hash_stream_kernel(algorithm);
	struct hash_state state;

	if (kernel->close) {
		block_hash_buffer(digest, algorithm, kernel, data, size);
		return;
	}
	hash_init_with(&state, algorithm, kernel);
	hash_update(&state, data, size);
	hash_final(digest, &state);
}
