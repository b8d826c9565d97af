#include "lib/hash/k12_sponge.h"

#include <string.h>

#define MAX_LANES 8

void sponge_init(struct sponge *sponge)
{
	memset(sponge->chain, 0, sizeof(sponge->chain));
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
	size_t part = MIN_OF(feed->size, K12_RATE - sponge->staged_size);

	if (part == K12_RATE) {
		size_t count = feed->size / K12_RATE;

		*run = take_bytes(feed, count * K12_RATE);
		return count;
	}
	if (part)
		memcpy(sponge->staged + sponge->staged_size, take_bytes(feed, part), part);
	sponge->staged_size += part;
	if (sponge->staged_size < K12_RATE) {
		if (!feed->suffix)
			return 0;
		keccak_pad(sponge->staged, sponge->staged_size, K12_RATE, feed->suffix);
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

struct sponge_lane {
	struct sponge_feed *feed;
	const uint8_t *run;
	size_t run_length; /* in blocks */
};

/* Takes the first @busy lanes to the end of the shortest run. */
static void advance(struct sponge_lane *lanes, unsigned busy, hash_compress_fn *compress)
{
	const uint8_t *runs[MAX_LANES];
	void *chains[MAX_LANES];
	size_t count = SIZE_MAX;

	/* Spare lanes repeat the first, and store the same result over it. */
	for (unsigned i = 0; i < MAX_LANES; i++) {
		const struct sponge_lane *lane = &lanes[i < busy ? i : 0];

		chains[i] = lane->feed->sponge->chain;
		runs[i] = lane->run;
		count = MIN_OF(count, lane->run_length);
	}
	compress(chains, runs, count);
	for (unsigned i = 0; i < busy; i++) {
		lanes[i].run += count * K12_RATE;
		lanes[i].run_length -= count;
	}
}

static bool has_run(struct sponge_lane *lane)
{
	if (!lane->run_length)
		lane->run_length = take_run(&lane->run, lane->feed);
	return lane->run_length;
}

void sponge_absorb_many(struct sponge_feed *feeds, size_t count, const struct k12_calls *calls)
{
	unsigned width = calls->x8 ? 8 : calls->x4 ? 4 : 1;
	struct sponge_lane lanes[MAX_LANES];
	unsigned busy = 0;
	size_t next = 0;

	for (;;) {
		for (unsigned i = busy; i--;) {
			if (!has_run(&lanes[i]))
				lanes[i] = lanes[--busy];
		}
		while (busy < width && next < count) {
			lanes[busy] = (struct sponge_lane){ .feed = &feeds[next++] };
			busy += has_run(&lanes[busy]);
		}
		if (!busy)
			return;
		advance(lanes, busy, busy > 4 ? calls->x8 : busy > 1 ? calls->x4 : calls->x1);
	}
}
