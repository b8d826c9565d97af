#include "lib/hash/hash.h"

void hash_init(struct hash_state *state, const struct vcs_hash *algorithm)
{
	state->algorithm = algorithm;
	algorithm->init(state);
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
	struct hash_state state;

	hash_init(&state, algorithm);
	hash_update(&state, data, size);
	hash_final(digest, &state);
}

void hash_batch(const struct vcs_hash *algorithm, const struct hash_job *jobs, size_t count)
{
	struct hash_state state;

	for (size_t i = 0; i < count; i++) {
		hash_init(&state, algorithm);
		hash_update(&state, jobs[i].prefix, jobs[i].prefix_size);
		hash_update(&state, jobs[i].data, jobs[i].size);
		hash_final(jobs[i].digest, &state);
	}
}
