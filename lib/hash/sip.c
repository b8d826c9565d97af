#include "lib/hash/sip.h"

#include "lib/hash/cpu.h"
#include "lib/hash/simd/kernels.h"

#define WORD_SIZE sizeof(uint64_t)
#define WIDE_DIGEST_SIZE 16

struct sip {
	uint64_t v0, v1, v2, v3;
};

struct sip_stream {
	struct sip sip;
	struct keyed_tail tail;
};

struct tree_context {
	struct sip_lanes lanes;
	struct sip root;
	struct keyed_tail tail;
};

static ALWAYS_INLINE uint64_t rotate(uint64_t word, unsigned bits)
{
	return word << bits | word >> (64 - bits);
}

static ALWAYS_INLINE void sip_round(struct sip *s)
{
	s->v0 += s->v1;
	s->v2 += s->v3;
	s->v1 = rotate(s->v1, 13) ^ s->v0;
	s->v3 = rotate(s->v3, 16) ^ s->v2;
	s->v0 = rotate(s->v0, 32) + s->v3;
	s->v2 += s->v1;
	s->v1 = rotate(s->v1, 17) ^ s->v2;
	s->v3 = rotate(s->v3, 21) ^ s->v0;
	s->v2 = rotate(s->v2, 32);
}

static struct sip keyed_with(uint64_t k0, uint64_t k1)
{
	return (struct sip){ k0 ^ sip_constants[0], k1 ^ sip_constants[1], k0 ^ sip_constants[2],
			     k1 ^ sip_constants[3] };
}

/* @c is 1 or 2. */
static ALWAYS_INLINE void absorb_word(struct sip *s, uint64_t word, unsigned c)
{
	s->v3 ^= word;
	sip_round(s);
	if (c == 2)
		sip_round(s);
	s->v0 ^= word;
}

/* @d is 3 or 4. */
static ALWAYS_INLINE uint64_t squeeze(struct sip *s, unsigned d)
{
	UNROLLED
	for (unsigned i = 0; i < 3; i++)
		sip_round(s);
	if (d == 4)
		sip_round(s);
	return s->v0 ^ s->v1 ^ s->v2 ^ s->v3;
}

static ALWAYS_INLINE uint64_t close_narrow(struct sip s, unsigned d)
{
	s.v2 ^= 0xff;
	return squeeze(&s, d);
}

/* Works on a copy, because stores to *@chain might alias the bytes being read. */
static ALWAYS_INLINE void absorb(struct sip *chain, const uint8_t *words, size_t count, unsigned c)
{
	struct sip s = *chain;

	for (size_t i = 0; i < count; i++)
		absorb_word(&s, load_le64(words + i * WORD_SIZE), c);
	*chain = s;
}

static void absorb24(void *chain, const uint8_t *words, size_t count)
{
	absorb(chain, words, count, 2);
}

static void absorb13(void *chain, const uint8_t *words, size_t count)
{
	absorb(chain, words, count, 1);
}

const struct hash_kernel sip_kernels[] = { { .name = "portable", .lanes = 1 } };

void sip_init(struct hash_state *state, const struct hash_params *params)
{
	struct sip_stream *context = (struct sip_stream *)state->opaque;
	const uint8_t *key = params->key.data;

	context->sip = keyed_with(load_le64(key), load_le64(key + WORD_SIZE));
	context->tail = (struct keyed_tail){ 0 };
	if (state->digest_size == WIDE_DIGEST_SIZE)
		context->sip.v1 ^= 0xee;
}

void sip24_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct sip_stream *context = (struct sip_stream *)state->opaque;

	keyed_update(&context->sip, &context->tail, span_of(data, size), WORD_SIZE, absorb24);
}

void sip13_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct sip_stream *context = (struct sip_stream *)state->opaque;

	keyed_update(&context->sip, &context->tail, span_of(data, size), WORD_SIZE, absorb13);
}

static ALWAYS_INLINE void final(uint8_t *digest, struct hash_state *state, unsigned c, unsigned d)
{
	const struct sip_stream *context = (struct sip_stream *)state->opaque;
	struct sip s = context->sip;

	absorb_word(&s, load_le64(context->tail.bytes) | context->tail.total << 56, c);
	if (state->digest_size != WIDE_DIGEST_SIZE) {
		store_le64(digest, close_narrow(s, d));
		return;
	}
	s.v2 ^= 0xee;
	store_le64(digest, squeeze(&s, d));
	s.v1 ^= 0xdd;
	store_le64(digest + WORD_SIZE, squeeze(&s, d));
}

void sip24_final(uint8_t *digest, struct hash_state *state)
{
	final(digest, state, 2, 4);
}

void sip13_final(uint8_t *digest, struct hash_state *state)
{
	final(digest, state, 1, 3);
}

/* The tree deals a packet's words to four lanes, and hashes their results once more. */

static struct sip get_lane(const struct sip_lanes *lanes, size_t i)
{
	return (struct sip){ lanes->v[0][i], lanes->v[1][i], lanes->v[2][i], lanes->v[3][i] };
}

static void set_lane(struct sip_lanes *lanes, size_t i, struct sip s)
{
	lanes->v[0][i] = s.v0;
	lanes->v[1][i] = s.v1;
	lanes->v[2][i] = s.v2;
	lanes->v[3][i] = s.v3;
}

static void start_lanes(struct sip_lanes *lanes, const uint8_t *key)
{
	for (size_t i = 0; i < SIP_TREE_LANES; i++) {
		uint64_t word = load_le64(key + i * WORD_SIZE) ^ (SIP_TREE_LANES | i);

		set_lane(lanes, i, keyed_with(word, word));
	}
}

/* Two lanes at a time are as many as fit in x86's registers. */
static ALWAYS_INLINE void absorb_lanes(struct sip_lanes *lanes, const uint8_t *packets,
				       size_t count, unsigned c)
{
	for (size_t lane = 0; lane < SIP_TREE_LANES; lane += 2) {
		struct sip a = get_lane(lanes, lane), b = get_lane(lanes, lane + 1);

		for (size_t i = 0; i < count; i++) {
			const uint8_t *words = packets + (i * SIP_TREE_LANES + lane) * WORD_SIZE;

			absorb_word(&a, load_le64(words), c);
			absorb_word(&b, load_le64(words + WORD_SIZE), c);
		}
		set_lane(lanes, lane, a);
		set_lane(lanes, lane + 1, b);
	}
}

static void absorb_lanes24(void *lanes, const uint8_t *packets, size_t count)
{
	absorb_lanes(lanes, packets, count, 2);
}

static void absorb_lanes13(void *lanes, const uint8_t *packets, size_t count)
{
	absorb_lanes(lanes, packets, count, 1);
}

static void close_lanes(uint64_t hashes[SIP_TREE_LANES], const struct sip_lanes *lanes,
			const uint8_t *packet, unsigned c, unsigned d)
{
	for (size_t i = 0; i < SIP_TREE_LANES; i++) {
		struct sip s = get_lane(lanes, i);

		absorb_word(&s, load_le64(packet + i * WORD_SIZE), c);
		hashes[i] = close_narrow(s, d);
	}
}

static const struct sip_tree_calls portable = { start_lanes, absorb_lanes24, absorb_lanes13,
						close_lanes };

const struct hash_kernel sip_tree_kernels[] = {
#ifdef __x86_64__
	{ "avx2", 1, CPU_AVX2, .calls = &sip_tree_avx2 },
#endif
	{ "portable", 1, 0, .calls = &portable },
};

void sip_tree_init(struct hash_state *state, const struct hash_params *params)
{
	struct tree_context *context = (struct tree_context *)state->opaque;
	const struct sip_tree_calls *calls = state->kernel->calls;
	const uint8_t *key = params->key.data;

	calls->start(&context->lanes, key);
	context->root = keyed_with(load_le64(key), load_le64(key + WORD_SIZE));
	context->tail = (struct keyed_tail){ 0 };
}

static ALWAYS_INLINE void tree_update(struct hash_state *state, struct span in, unsigned c)
{
	struct tree_context *context = (struct tree_context *)state->opaque;
	const struct sip_tree_calls *calls = state->kernel->calls;

	keyed_update(&context->lanes, &context->tail, in, SIP_TREE_PACKET_SIZE,
		     c == 2 ? calls->absorb24 : calls->absorb13);
}

void sip_tree24_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	tree_update(state, span_of(data, size), 2);
}

void sip_tree13_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	tree_update(state, span_of(data, size), 1);
}

static ALWAYS_INLINE void tree_final(uint8_t *digest, struct hash_state *state, unsigned c,
				     unsigned d)
{
	struct tree_context *context = (struct tree_context *)state->opaque;
	const struct sip_tree_calls *calls = state->kernel->calls;
	uint32_t held = context->tail.total % SIP_TREE_PACKET_SIZE;
	uint8_t *packet = context->tail.bytes;
	uint64_t hashes[SIP_TREE_LANES];
	struct sip root = context->root;

	/* Whole 32-bit words stay; the odd bytes move to the end, below the count of all. */
	if (held) {
		uint8_t *odd = packet + (held & ~3U);
		uint32_t last = load_le32(odd) | held << 24;

		store_le32(odd, 0);
		store_le32(packet + SIP_TREE_PACKET_SIZE - sizeof(last), last);
	}
	calls->close(hashes, &context->lanes, packet, c, d);
	UNROLLED
	for (size_t i = 0; i < SIP_TREE_LANES; i++)
		absorb_word(&root, hashes[i], c);
	store_le64(digest, close_narrow(root, d));
}

void sip_tree24_final(uint8_t *digest, struct hash_state *state)
{
	tree_final(digest, state, 2, 4);
}

void sip_tree13_final(uint8_t *digest, struct hash_state *state)
{
	tree_final(digest, state, 1, 3);
}
