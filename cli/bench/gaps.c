#include "cli/bench/gaps.h"

#include <math.h>
#include <stdlib.h>

#include "lib/buffer.h"
#include "lib/sort.h"

/* A sort_item holds this much of a digest. The largest message scores about 55. */
#define KEPT_BITS 96

__extension__ typedef unsigned __int128 wide_t;

/* Positions are claimed in rising order, so a worker's prefix only ever grows. */
struct gap_worker {
	_Alignas(CACHE_LINE) struct hash_state prefix;
	size_t prefix_size;
};

struct experiment {
	uint8_t *message;
	size_t size;
	struct gap_worker *workers;
	struct sort_item *digests;
	struct meter *meter;
};

static unsigned kept_bits(const struct vcs_hash *algorithm)
{
	return (unsigned)MIN_OF(algorithm->digest_size * 8, KEPT_BITS);
}

uint64_t gaps_work(size_t size)
{
	return GAPS_RUNS * ((uint64_t)size * (size + 1) / 2);
}

double gaps_expected(const struct vcs_hash *algorithm, size_t size)
{
	double count = (double)size * GAPS_RUNS;
	int bits = (int)kept_bits(algorithm);
	double mean = 0;

	/*
	 * A count's mean is the sum of its chances to reach 1, 2, 3... Each of n(n - 1) / 2 pairs
	 * lies within d with chance 2d. Gaps are whole numbers, which takes half a step off d.
	 */
	for (int k = 1; k <= bits; k++)
		mean -= expm1(-count * (count - 1) * (ldexp(1, -k) - ldexp(0.5, -bits)));
	return mean;
}

/* Algorithms built around a key get the bytes 255, 254...; the others stay unkeyed. */
static int start_hash(struct hash_state *state, const struct vcs_hash *algorithm,
		      struct vcs_error *err)
{
	uint8_t key[HASH_MAX_DIGEST_SIZE];
	struct hash_params params = { 0 };

	for (size_t i = 0; i < sizeof(key); i++)
		key[i] = (uint8_t)(255 - i);
	if (algorithm->flags & (HASH_NEEDS_KEY | HASH_STEERABLE))
		params.key = span_of(key, MIN_OF(algorithm->limits.max_key_size, sizeof(key)));
	return hash_init_params(state, algorithm, NULL, &params, err);
}

static struct sort_item finish_hash(const struct hash_state *prefix, uint8_t byte, struct span rest)
{
	uint8_t digest[HASH_MAX_DIGEST_SIZE] = { 0 };
	struct hash_state state = *prefix;

	hash_update(&state, &byte, 1);
	hash_update(&state, rest.data, rest.size);
	hash_final(digest, &state);
	return (struct sort_item){ load_be64(digest), load_be32(digest + 8) };
}

static int damage_byte(void *context, unsigned worker, size_t position, struct vcs_error *err)
{
	struct experiment *experiment = context;
	struct gap_worker *own = &experiment->workers[worker];
	const uint8_t *message = experiment->message;
	struct span rest = span_of(message + position + 1, experiment->size - position - 1);
	struct sort_item *out = experiment->digests + position * GAPS_RUNS;

	hash_update(&own->prefix, message + own->prefix_size, position - own->prefix_size);
	own->prefix_size = position;
	for (unsigned run = 1; run <= UINT8_MAX; run = run << 1 | 1)
		for (unsigned mask = run; mask <= UINT8_MAX; mask <<= 1)
			*out++ = finish_hash(&own->prefix, (uint8_t)(message[position] ^ mask),
					     rest);
	return meter_advance(experiment->meter, worker, GAPS_RUNS * (rest.size + 1), err);
}

static wide_t as_number(const struct sort_item *digest)
{
	return (wide_t)digest->key << 32 | digest->value;
}

static int compare_digests(const void *a, const void *b)
{
	return (as_number(a) > as_number(b)) - (as_number(a) < as_number(b));
}

/* The radix sort looks at the first 64 bits only. */
static void sort_ties(struct sort_item *digests, size_t count)
{
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && digests[end].key == digests[first].key)
			end++;
		if (end - first > 1)
			qsort(digests + first, end - first, sizeof(*digests), compare_digests);
	}
}

static unsigned score(const struct sort_item *sorted, size_t count)
{
	wide_t smallest = ((wide_t)1 << KEPT_BITS) - 1;
	unsigned zero_bits = KEPT_BITS;

	for (size_t i = 1; i < count; i++)
		smallest = MIN_OF(smallest, as_number(&sorted[i]) - as_number(&sorted[i - 1]));
	for (; smallest; smallest >>= 1)
		zero_bits--;
	return zero_bits;
}

int gaps_measure(unsigned *zero_bits, const struct vcs_hash *algorithm, size_t size,
		 unsigned threads, struct meter *meter, struct vcs_error *err)
{
	size_t count = size * GAPS_RUNS;
	struct experiment experiment = {
		.message = array_new(size, 1),
		.size = size,
		.workers = parallel_state_new(threads, sizeof(struct gap_worker)),
		.digests = array_new(count, sizeof(struct sort_item)),
		.meter = meter,
	};
	int rc = 0;

	if (!experiment.message || !experiment.workers || !experiment.digests)
		rc = error_no_memory(err);
	for (size_t i = 0; !rc && i < size; i++)
		experiment.message[i] = (uint8_t)i;
	for (unsigned i = 0; !rc && i < threads; i++)
		rc = start_hash(&experiment.workers[i].prefix, algorithm, err);
	if (!rc)
		rc = parallel_for(threads, size, damage_byte, &experiment, err);
	if (!rc)
		rc = sort_by_key(experiment.digests, count, threads, err);
	if (!rc) {
		sort_ties(experiment.digests, count);
		*zero_bits = MIN_OF(score(experiment.digests, count), kept_bits(algorithm));
	}
	free(experiment.digests);
	free(experiment.workers);
	free(experiment.message);
	return rc;
}
