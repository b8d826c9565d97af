#include "lib/hash/keccak.h"

#define TARGET
#define KERNEL(algorithm) algorithm##_compress_portable
#include "lib/hash/keccak_scalar.h"

_Static_assert(sizeof(struct sponge) <= HASH_STATE_SIZE, "the state must fit");

const uint64_t keccak_round_constants[KECCAK_ROUNDS] = {
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

void keccak_start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memset(chain, 0, KECCAK_WORDS * sizeof(uint64_t));
}

size_t keccak_pad(uint8_t *tail, size_t size, size_t rate, uint8_t suffix)
{
	size_t count = size < rate ? 1 : 2;

	memset(tail + size, 0, count * rate - size);
	tail[size] = suffix;
	tail[count * rate - 1] |= 0x80;
	return count;
}

void keccak_squeeze(uint8_t *digest, size_t size, const uint64_t *chain)
{
	for (; size >= 8; size -= 8, digest += 8)
		store_le64(digest, *chain++);
	for (size_t i = 0; i < size; i++)
		digest[i] = (uint8_t)(*chain >> 8 * i);
}

void keccak_finish(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
		   const struct hash_kernel *kernel UNUSED)
{
	keccak_squeeze(digest, algorithm->digest_size, chain);
}

void sponge_init(struct sponge *sponge, size_t rate)
{
	memset(sponge->chain, 0, sizeof(sponge->chain));
	sponge->rate = rate;
	sponge->staged_size = 0;
}

static const uint8_t *take_bytes(struct sponge_feed *feed, size_t size)
{
	const uint8_t *bytes = feed->data;

	feed->data += size;
	feed->size -= size;
	return bytes;
}

/* Points *run at the feed's next blocks and returns their count; 0 once it is used up. */
static size_t take_run(const uint8_t **run, struct sponge_feed *feed)
{
	struct sponge *sponge = feed->sponge;
	size_t part = MIN_OF(feed->size, sponge->rate - sponge->staged_size);

	if (part == sponge->rate) {
		size_t count = feed->size / sponge->rate;

		*run = take_bytes(feed, count * sponge->rate);
		return count;
	}
	if (part)
		memcpy(sponge->staged + sponge->staged_size, take_bytes(feed, part), part);
	sponge->staged_size += part;
	if (sponge->staged_size < sponge->rate) {
		if (!feed->suffix)
			return 0;
		keccak_pad(sponge->staged, sponge->staged_size, sponge->rate, feed->suffix);
		feed->suffix = 0;
	}
	sponge->staged_size = 0;
	*run = sponge->staged;
	return 1;
}

void sponge_absorb(struct sponge_feed feed, hash_compress_fn *compress)
{
	void *chain = feed.sponge->chain;
	const uint8_t *run;
	size_t count;

	while ((count = take_run(&run, &feed)))
		compress(&chain, &run, count);
}

struct lane {
	struct sponge_feed *feed;
	const uint8_t *run;
	size_t run_length; /* in blocks */
};

/* Takes the first @busy lanes to the end of the shortest run. */
static void advance(struct lane *lanes, unsigned busy, hash_compress_fn *compress)
{
	const uint8_t *runs[KECCAK_LANES];
	void *chains[KECCAK_LANES];
	size_t count = SIZE_MAX;

	/* Spare lanes repeat the first, and store the same result over it. */
	for (unsigned i = 0; i < KECCAK_LANES; i++) {
		const struct lane *lane = &lanes[i < busy ? i : 0];

		chains[i] = lane->feed->sponge->chain;
		runs[i] = lane->run;
		count = MIN_OF(count, lane->run_length);
	}
	compress(chains, runs, count);
	for (unsigned i = 0; i < busy; i++) {
		lanes[i].run += count * lanes[i].feed->sponge->rate;
		lanes[i].run_length -= count;
	}
}

static bool has_run(struct lane *lane)
{
	if (!lane->run_length)
		lane->run_length = take_run(&lane->run, lane->feed);
	return lane->run_length;
}

void sponge_absorb_many(struct sponge_feed *feeds, size_t count, hash_compress_fn *narrow,
			hash_compress_fn *wide)
{
	unsigned width = wide ? KECCAK_LANES : 1;
	struct lane lanes[KECCAK_LANES];
	unsigned busy = 0;
	size_t next = 0;

	for (;;) {
		for (unsigned i = busy; i--;) {
			if (!has_run(&lanes[i]))
				lanes[i] = lanes[--busy];
		}
		while (busy < width && next < count) {
			lanes[busy] = (struct lane){ .feed = &feeds[next++] };
			busy += has_run(&lanes[busy]);
		}
		if (!busy)
			return;
		advance(lanes, busy, wide && busy > 1 ? wide : narrow);
	}
}

static struct sponge *sponge_of(struct hash_state *state)
{
	return (struct sponge *)state->opaque;
}

void keccak_init(struct hash_state *state)
{
	sponge_init(sponge_of(state), state->algorithm->blocks->block_size);
}

void keccak_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	sponge_absorb((struct sponge_feed){ sponge_of(state), data, size, 0 },
		      state->kernel->compress);
}

void keccak_final(uint8_t *digest, struct hash_state *state, uint8_t suffix)
{
	struct sponge *sponge = sponge_of(state);

	sponge_absorb((struct sponge_feed){ sponge, NULL, 0, suffix }, state->kernel->compress);
	keccak_squeeze(digest, state->digest_size, sponge->chain);
}
