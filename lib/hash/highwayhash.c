/* HighwayHash-256 as frozen in 2018, keyed with the bytes 0 to 31. */

#include "lib/byteorder.h"
#include "lib/hash/algorithms.h"

#define PACKET_SIZE 32

struct chain {
	uint64_t v0[4], v1[4], mul0[4], mul1[4];
};

struct context {
	struct chain chain;
	uint8_t pending[PACKET_SIZE];
	size_t pending_size;
};

static uint64_t swap_halves(uint64_t word)
{
	return word << 32 | word >> 32;
}

static void add_zipped(uint64_t to[4], const uint64_t from[4])
{
	static const uint8_t order[16] = { 3, 12, 2, 5, 14, 1, 15, 0, 11, 4, 10, 13, 9, 6, 8, 7 };

	for (int i = 0; i < 32; i++) {
		int at = (i & 16) + order[i & 15];

		to[i / 8] += (from[at / 8] >> at % 8 * 8 & 0xff) << i % 8 * 8;
	}
}

static void mix(struct chain *c, const uint64_t words[4])
{
	for (int i = 0; i < 4; i++) {
		c->v1[i] += c->mul0[i] + words[i];
		c->mul0[i] ^= (uint32_t)c->v1[i] * (c->v0[i] >> 32);
		c->v0[i] += c->mul1[i];
		c->mul1[i] ^= (uint32_t)c->v0[i] * (c->v1[i] >> 32);
	}
	add_zipped(c->v0, c->v1);
	add_zipped(c->v1, c->v0);
}

static void absorb(struct chain *c, const uint8_t *packet)
{
	uint64_t words[4];

	for (size_t i = 0; i < 4; i++)
		words[i] = load_le64(packet + 8 * i);
	mix(c, words);
}

static void init(struct hash_state *state)
{
	struct context *x = (struct context *)state->opaque;

	*x = (struct context){
		.chain.mul0 = { 0xdbe6d5d5fe4cce2f, 0xa4093822299f31d0, 0x13198a2e03707344,
				0x243f6a8885a308d3 },
		.chain.mul1 = { 0x3bd39e10cb0ef593, 0xc0acf169b5f18a8c, 0xbe5466cf34e90c6c,
				0x452821e638d01377 },
	};
	for (uint64_t i = 0; i < 4; i++) {
		uint64_t key = 0x0706050403020100 + i * 0x0808080808080808;

		x->chain.v0[i] = x->chain.mul0[i] ^ key;
		x->chain.v1[i] = x->chain.mul1[i] ^ swap_halves(key);
	}
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct context *x = (struct context *)state->opaque;

	while (size) {
		size_t part = MIN_OF(size, PACKET_SIZE - x->pending_size);

		memcpy(x->pending + x->pending_size, data, part);
		data += part;
		size -= part;
		x->pending_size = (x->pending_size + part) % PACKET_SIZE;
		if (!x->pending_size)
			absorb(&x->chain, x->pending);
	}
}

static void absorb_remainder(struct chain *c, const uint8_t *rest, size_t size)
{
	uint8_t packet[PACKET_SIZE] = { 0 };
	size_t whole = size & ~(size_t)3;

	for (int i = 0; i < 4; i++) {
		uint32_t low = (uint32_t)c->v1[i], high = (uint32_t)(c->v1[i] >> 32);

		c->v0[i] += (uint64_t)size << 32 | size;
		low = low << size | low >> (32 - size);
		high = high << size | high >> (32 - size);
		c->v1[i] = (uint64_t)high << 32 | low;
	}
	memcpy(packet, rest, whole);
	if (size >= 16) {
		memcpy(packet + 28, rest + size - 4, 4);
	} else if (size > whole) {
		packet[16] = rest[whole];
		packet[17] = rest[whole + (size - whole) / 2];
		packet[18] = rest[size - 1];
	}
	absorb(c, packet);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	struct context *x = (struct context *)state->opaque;
	struct chain *c = &x->chain;

	if (x->pending_size)
		absorb_remainder(c, x->pending, x->pending_size);
	for (int round = 0; round < 10; round++) {
		uint64_t words[4];

		for (int i = 0; i < 4; i++)
			words[i] = swap_halves(c->v0[i ^ 2]);
		mix(c, words);
	}
	for (size_t i = 0; i < 4; i += 2) {
		uint64_t a0 = c->v0[i] + c->mul0[i], a1 = c->v0[i + 1] + c->mul0[i + 1];
		uint64_t a2 = c->v1[i] + c->mul1[i];
		uint64_t a3 = (c->v1[i + 1] + c->mul1[i + 1]) & UINT64_MAX >> 2;

		store_le64(digest + 8 * i, a0 ^ a2 << 1 ^ a2 << 2);
		store_le64(digest + 8 * i + 8, a1 ^ (a3 << 1 | a2 >> 63) ^ (a3 << 2 | a2 >> 62));
	}
}

const struct vcs_hash highwayhash_algorithm = {
	.name = "highwayhash",
	.alias = "highwayhash256",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT | HASH_STEERABLE,
	.init = init,
	.update = update,
	.final = final,
};
