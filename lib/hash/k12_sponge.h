#ifndef LIB_HASH_K12_SPONGE_H
#define LIB_HASH_K12_SPONGE_H

/*
 * The nodes of KangarooTwelve's tree. Unlike the messages of a batch, they may enter and leave the
 * lanes unfinished, so a stream keeps the lanes full wherever its pieces begin and end.
 */

#include "lib/hash/keccak.h"

struct sponge {
	uint64_t chain[KECCAK_WORDS];
	size_t staged_size;
	uint8_t staged[K12_RATE];
};

/* Input on its way into a sponge. */
struct sponge_feed {
	struct sponge *sponge;
	const uint8_t *data;
	size_t size;
	/* Unless 0, ends the message: the bits of its domain, then the first bit of padding. */
	uint8_t suffix;
};

/* The permutation for one, four and eight sponges. The wider may be NULL. */
struct k12_calls {
	hash_compress_fn *x1, *x4, *x8;
};

void sponge_init(struct sponge *sponge);
void sponge_absorb(struct sponge_feed feed, hash_compress_fn *compress);
/* Absorbs @feeds, each into a sponge of its own. */
void sponge_absorb_many(struct sponge_feed *feeds, size_t count, const struct k12_calls *calls);

#endif
