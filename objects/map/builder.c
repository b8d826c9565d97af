#include <stdlib.h>

#include "lib/buffer.h"
#include "objects/map/writer.h"

struct map_builder_state {
	struct vcs_oid *own;
	size_t own_capacity;
	struct vcs_oid *other;
	size_t other_capacity;
	uint8_t *flags;
	size_t flags_capacity;
	struct map_original *originals;
	size_t originals_capacity;
};

static int reserve(struct map_builder *builder, struct vcs_error *err)
{
	struct map_builder_state *state = builder->state;
	struct map_batch *batch = &builder->batch;
	int rc = ARRAY_RESERVE(state->own, state->own_capacity, batch->count + 1, err);

	if (!rc)
		rc = ARRAY_RESERVE(state->other, state->other_capacity, batch->count + 1, err);
	if (!rc)
		rc = ARRAY_RESERVE(state->flags, state->flags_capacity, batch->count + 1, err);
	if (!rc)
		rc = ARRAY_RESERVE(state->originals, state->originals_capacity,
				   batch->original_count + 1, err);
	batch->own = state->own;
	batch->other = state->other;
	batch->flags = state->flags;
	batch->originals = state->originals;
	return rc;
}

static int add_original(struct map_builder *builder, const struct vcs_oid *own, struct span bytes,
			struct vcs_error *err)
{
	struct buffer copy = { 0 };
	char *data;

	buffer_append_span(&copy, bytes);
	data = buffer_detach(&copy);
	if (!data)
		return error_no_memory(err);
	builder->state->originals[builder->batch.original_count++] =
		(struct map_original){ *own, span_of(data, bytes.size) };
	return 0;
}

int map_builder_add(struct map_builder *builder, const struct map_pair *pair,
		    const struct span *original, struct vcs_error *err)
{
	size_t number = builder->batch.count;
	int rc;

	if (!builder->state)
		builder->state = calloc(1, sizeof(*builder->state));
	rc = builder->state ? reserve(builder, err) : error_no_memory(err);
	if (!rc && original)
		rc = add_original(builder, &pair->own, *original, err);
	if (rc)
		return rc;
	builder->state->own[number] = pair->own;
	builder->state->other[number] = pair->other;
	builder->state->flags[number] = pair->flags;
	builder->batch.count++;
	return 0;
}

void map_builder_release(struct map_builder *builder)
{
	struct map_builder_state *state = builder->state;

	if (!state)
		return;
	for (size_t i = 0; i < builder->batch.original_count; i++)
		free((void *)state->originals[i].bytes.data);
	free(state->own);
	free(state->other);
	free(state->flags);
	free(state->originals);
	free(state);
	*builder = (struct map_builder){ .batch = { .own_hash = builder->batch.own_hash,
						    .other_hash = builder->batch.other_hash } };
}
