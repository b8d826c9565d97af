/*
 * The base is sampled every STRIDE bytes and the target is looked up at every byte, so any common
 * run of WINDOW + STRIDE - 1 bytes is seen. A match then grows in both directions.
 */

#include <stdlib.h>

#include "objects/format/object.h"
#include "objects/pack/delta.h"

#define WINDOW 16
#define STRIDE 16
/* These keep the time linear on repetitive data. */
#define MAX_CANDIDATES 32
#define GOOD_MATCH 4096
#define MAX_RETRACTION 256

struct sample {
	uint32_t fingerprint;
	uint32_t next; /* in its bucket; samples count from 1 */
};

struct delta_index_state {
	struct span base;
	unsigned bucket_shift;
	uint32_t *buckets;
	size_t bucket_capacity;
	struct sample *samples;
	size_t sample_capacity;
};

struct delta_match {
	size_t target;
	size_t base;
	size_t size;
};

static inline uint32_t fingerprint_at(const uint8_t *window)
{
	uint64_t mixed = load_le64(window) * 0x9e3779b97f4a7c15 +
			 load_le64(window + WINDOW - 8) * 0xc2b2ae3d27d4eb4f;

	return (uint32_t)(mixed >> 32);
}

/* From the end, so that a bucket lists the earliest sample, which can match longest, first. */
static void add_samples(struct delta_index_state *index, size_t count)
{
	for (uint32_t number = (uint32_t)count; number; number--) {
		uint32_t fingerprint =
			fingerprint_at(index->base.data + (size_t)(number - 1) * STRIDE);
		uint32_t *bucket = &index->buckets[fingerprint >> index->bucket_shift];
		uint32_t next = *bucket;

		/* Of a run of equal samples, the first stands for all. */
		if (next == number + 1 && index->samples[next].fingerprint == fingerprint)
			next = index->samples[next].next;
		index->samples[number] = (struct sample){ fingerprint, next };
		*bucket = number;
	}
}

int delta_index_build(struct delta_index *index, struct span base, struct vcs_error *err)
{
	size_t count = base.size < WINDOW ? 0 : (base.size - WINDOW) / STRIDE + 1;
	struct delta_index_state *state;
	unsigned bits = 4;
	int rc;

	if (base.size > OBJECT_MAX_HELD_SIZE)
		return error_set(err, VCS_ELIMIT, "a delta's base must be under 2 GiB");
	if (!index->state)
		index->state = calloc(1, sizeof(*index->state));
	state = index->state;
	if (!state)
		return error_no_memory(err);
	/* Most lookups miss, and an empty bucket is the quickest way to learn that. */
	while (((size_t)1 << bits) < 2 * count)
		bits++;
	rc = ARRAY_RESERVE(state->buckets, state->bucket_capacity, (size_t)1 << bits, err);
	if (!rc)
		rc = ARRAY_RESERVE(state->samples, state->sample_capacity, count + 1, err);
	if (rc)
		return rc;
	state->base = base;
	state->bucket_shift = 32 - bits;
	memset(state->buckets, 0, sizeof(*state->buckets) << bits);
	add_samples(state, count);
	return 0;
}

size_t delta_index_memory(const struct delta_index *index)
{
	const struct delta_index_state *state = index->state;

	return state ? state->bucket_capacity * sizeof(*state->buckets) +
			       state->sample_capacity * sizeof(*state->samples) :
		       0;
}

void delta_index_release(struct delta_index *index)
{
	if (index->state) {
		free(index->state->buckets);
		free(index->state->samples);
	}
	free(index->state);
	index->state = NULL;
}

static inline size_t common_prefix(const uint8_t *a, const uint8_t *b, size_t limit)
{
	size_t size = 0;

	for (; size + 8 <= limit; size += 8) {
		uint64_t difference = load_le64(a + size) ^ load_le64(b + size);

		if (difference)
			return size + (size_t)__builtin_ctzll(difference) / 8;
	}
	while (size < limit && a[size] == b[size])
		size++;
	return size;
}

struct delta_encoder {
	const struct delta_index_state *index;
	struct span target;
	struct buffer *out;
	size_t written;		 /* how much of the target @out gives */
	struct delta_match held; /* not written yet, since the next match may reach back over it */
};

static inline size_t end_of(struct delta_match match)
{
	return match.target + match.size;
}

static inline struct delta_match grow_forwards(const struct delta_encoder *encoder, size_t target,
					       size_t base)
{
	struct span from = encoder->index->base;
	size_t limit = MIN_OF(encoder->target.size - target, from.size - base);

	return (struct delta_match){
		target, base, common_prefix(encoder->target.data + target, from.data + base, limit)
	};
}

static inline struct delta_match grow_backwards(const struct delta_encoder *encoder,
						struct delta_match match, size_t floor)
{
	const uint8_t *target = encoder->target.data, *base = encoder->index->base.data;

	while (match.target > floor && match.base &&
	       target[match.target - 1] == base[match.base - 1])
		match = (struct delta_match){ match.target - 1, match.base - 1, match.size + 1 };
	return match;
}

static inline struct delta_match best_match(const struct delta_encoder *encoder, size_t at)
{
	const struct delta_index_state *index = encoder->index;
	uint32_t fingerprint = fingerprint_at(encoder->target.data + at);
	uint32_t number = index->buckets[fingerprint >> index->bucket_shift];
	struct delta_match best = { 0 };

	for (unsigned tries = 0; number && tries < MAX_CANDIDATES && best.size < GOOD_MATCH;
	     tries++, number = index->samples[number].next) {
		struct delta_match match;

		if (index->samples[number].fingerprint != fingerprint)
			continue;
		match = grow_forwards(encoder, at, (size_t)(number - 1) * STRIDE);
		if (match.size < WINDOW)
			continue;
		match = grow_backwards(encoder, match, end_of(encoder->held));
		if (match.size > best.size)
			best = match;
	}
	return best;
}

static void write_literals(struct delta_encoder *encoder, size_t end)
{
	if (end > encoder->written)
		delta_put_insert(encoder->out, span_of(encoder->target.data + encoder->written,
						       end - encoder->written));
	encoder->written = end;
}

static void write_held(struct delta_encoder *encoder)
{
	write_literals(encoder, encoder->held.target);
	delta_put_copy(encoder->out, (uint32_t)encoder->held.base, encoder->held.size);
	encoder->written = end_of(encoder->held);
}

/* A short match is often a chance one inside a long match whose sample comes a little later. */
static void hold(struct delta_encoder *encoder, struct delta_match match)
{
	if (encoder->held.size <= MAX_RETRACTION && match.target == end_of(encoder->held)) {
		struct delta_match longer = grow_backwards(encoder, match, encoder->written);

		if (longer.target <= encoder->held.target) {
			encoder->held = longer;
			return;
		}
	}
	write_held(encoder);
	encoder->held = match;
}

/* False once the delta is sure to take over @max_size. */
static bool encode(struct delta_encoder *encoder, size_t max_size)
{
	size_t size = encoder->target.size;
	size_t at;

	if (size && encoder->index->base.size) {
		struct delta_match start = grow_forwards(encoder, 0, 0);

		if (start.size >= WINDOW)
			encoder->held = start;
	}
	for (at = end_of(encoder->held); at + WINDOW <= size;) {
		struct delta_match match = best_match(encoder, at);

		if (match.size) {
			hold(encoder, match);
			at = end_of(match);
		} else {
			/* The next match may yet claim the bytes since the last sample. */
			size_t least = encoder->out->size + ++at - end_of(encoder->held);

			if (least > STRIDE && least - STRIDE > max_size)
				return false;
		}
	}
	write_held(encoder);
	write_literals(encoder, size);
	return encoder->out->size <= max_size;
}

int delta_create(struct buffer *out, const struct delta_index *index, struct span target,
		 size_t max_size, struct vcs_error *err)
{
	struct delta_encoder encoder = { .index = index->state, .target = target, .out = out };

	buffer_clear(out);
	delta_put_header(out, index->state->base.size, target.size);
	if (!encode(&encoder, max_size))
		out->size = 0;
	return buffer_check(out, err);
}
