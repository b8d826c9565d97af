#include "objects/pack/hashed_output.h"

#include <stdlib.h>

static int write_to_file(void *file, struct span chunk, struct vcs_error *err)
{
	return newfile_write(file, chunk.data, chunk.size, err);
}

struct hashed_output *hashed_output_new(struct newfile *file, const struct vcs_hash *hash)
{
	struct hashed_output *output =
		aligned_alloc(_Alignof(struct hashed_output), sizeof(*output));
	uint8_t *bytes = malloc(HASHED_OUTPUT_SIZE);

	if (!output || !bytes) {
		free(output);
		free(bytes);
		return NULL;
	}
	*output = (struct hashed_output){
		.sink = write_to_file,
		.context = file,
		.hash = hash,
		.bytes = bytes,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.advanced = PTHREAD_COND_INITIALIZER,
		.depth = 1,
		.chunks = { { .bytes = bytes } },
	};
	if (hash)
		hash_init(&output->state, hash);
	return output;
}

void hashed_output_free(struct hashed_output *output)
{
	if (!output)
		return;
	for (unsigned i = 0; i < output->depth; i++)
		free(output->chunks[i].bytes);
	pthread_cond_destroy(&output->advanced);
	pthread_mutex_destroy(&output->lock);
	free(output);
}

void hashed_output_share(struct hashed_output *output, struct workload *workload)
{
	if (output->depth > 1)
		return;
	/* With one chunk none is ever pending, so the count may start again. */
	output->sealed = output->done[LANE_HASH] = output->done[LANE_WRITE] = 0;
	output->depth = HASHED_OUTPUT_MAX_DEPTH;
	output->workload = workload;
}

/*
 * Takes @lane one chunk further, unless it is busy or has reached @goal. Called and returns with
 * the lock held, but works without it.
 */
static bool advance(struct hashed_output *output, enum output_lane lane, uint64_t goal)
{
	const struct output_chunk *chunk = &output->chunks[output->done[lane] % output->depth];
	uint64_t start;
	int rc = 0;

	if (output->status || output->busy[lane] || output->done[lane] >= goal)
		return false;
	output->busy[lane] = true;
	pthread_mutex_unlock(&output->lock);
	start = workload_clock(output->workload);
	if (lane == LANE_WRITE)
		rc = output->sink(output->context, span_of(chunk->bytes, chunk->size),
				  &output->failure);
	else if (output->hash)
		hash_update(&output->state, chunk->bytes, chunk->size);
	workload_note_step(output->workload, lane, start);
	pthread_mutex_lock(&output->lock);
	if (rc)
		output->status = rc;
	output->busy[lane] = false;
	output->done[lane]++;
	pthread_cond_broadcast(&output->advanced);
	return true;
}

static int unlock_with_status(struct hashed_output *output, struct vcs_error *err)
{
	int rc = output->status;

	if (rc && err)
		*err = output->failure;
	pthread_mutex_unlock(&output->lock);
	return rc;
}

int hashed_output_assist(struct hashed_output *output, struct vcs_error *err)
{
	bool worked = true;

	pthread_mutex_lock(&output->lock);
	while (worked) {
		worked = advance(output, LANE_HASH, output->sealed);
		worked |= advance(output, LANE_WRITE, output->sealed);
	}
	return unlock_with_status(output, err);
}

/* Passes on what is gathered, and returns once at most @most_pending chunks are unfinished. */
static int seal(struct hashed_output *output, unsigned most_pending, struct vcs_error *err)
{
	uint64_t start = workload_clock(output->workload), goal;
	struct output_chunk *next;
	int rc;

	pthread_mutex_lock(&output->lock);
	if (output->gathered)
		output->chunks[output->sealed++ % output->depth].size = output->gathered;
	output->gathered = 0;
	goal = output->sealed - MIN_OF(output->sealed, most_pending);
	while (!output->status && MIN_OF(output->done[LANE_HASH], output->done[LANE_WRITE]) < goal)
		if (!advance(output, LANE_HASH, goal) && !advance(output, LANE_WRITE, goal))
			pthread_cond_wait(&output->advanced, &output->lock);
	next = &output->chunks[output->sealed % output->depth];
	rc = unlock_with_status(output, err);
	output->drain_time += workload_clock(output->workload) - start;
	if (rc)
		return rc;
	if (!next->bytes)
		next->bytes = malloc(HASHED_OUTPUT_SIZE);
	if (!next->bytes)
		return error_no_memory(err);
	output->bytes = next->bytes;
	return 0;
}

int hashed_output_flush(struct hashed_output *output, struct vcs_error *err)
{
	return seal(output, 0, err);
}

int hashed_output_write(struct hashed_output *output, const void *data, size_t size,
			struct vcs_error *err)
{
	struct span rest = span_of(data, size);
	int rc = 0;

	while (!rc && rest.size) {
		size_t step = MIN_OF(rest.size, HASHED_OUTPUT_SIZE - output->gathered);

		memcpy(output->bytes + output->gathered, rest.data, step);
		output->gathered += step;
		cursor_skip(&rest, step);
		if (output->gathered == HASHED_OUTPUT_SIZE)
			rc = seal(output, output->depth - 1, err);
	}
	return rc;
}

int hashed_output_finish(struct vcs_oid *checksum, struct hashed_output *output,
			 struct vcs_error *err)
{
	int rc = hashed_output_flush(output, err);

	*checksum = (struct vcs_oid){ { 0 } };
	if (rc)
		return rc;
	hash_final(checksum->bytes, &output->state);
	return output->sink(output->context, span_of(checksum->bytes, output->hash->digest_size),
			    err);
}
