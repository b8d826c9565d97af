/* SipTreeHash with AVX2: each register holds one word of all four lanes. */

#include <immintrin.h>

#include "lib/hash/sip.h"

#define TARGET __attribute__((target("avx2")))

struct rows {
	__m256i v0, v1, v2, v3;
};

static TARGET ALWAYS_INLINE struct rows load_rows(const void *lanes)
{
	const __m256i_u *rows = lanes;

	return (struct rows){ rows[0], rows[1], rows[2], rows[3] };
}

static TARGET ALWAYS_INLINE __m256i rotate(__m256i words, int bits)
{
	const __m256i by_16 = _mm256_setr_epi64x(0x0504030201000706, 0x0d0c0b0a09080f0e,
						 0x0504030201000706, 0x0d0c0b0a09080f0e);

	if (bits == 32)
		return _mm256_shuffle_epi32(words, _MM_SHUFFLE(2, 3, 0, 1));
	if (bits == 16)
		return _mm256_shuffle_epi8(words, by_16);
	return _mm256_slli_epi64(words, bits) | _mm256_srli_epi64(words, 64 - bits);
}

static TARGET ALWAYS_INLINE void sip_round(struct rows *s)
{
	s->v0 = _mm256_add_epi64(s->v0, s->v1);
	s->v2 = _mm256_add_epi64(s->v2, s->v3);
	s->v1 = rotate(s->v1, 13) ^ s->v0;
	s->v3 = rotate(s->v3, 16) ^ s->v2;
	s->v0 = _mm256_add_epi64(rotate(s->v0, 32), s->v3);
	s->v2 = _mm256_add_epi64(s->v2, s->v1);
	s->v1 = rotate(s->v1, 17) ^ s->v2;
	s->v3 = rotate(s->v3, 21) ^ s->v0;
	s->v2 = rotate(s->v2, 32);
}

static TARGET ALWAYS_INLINE void absorb_packet(struct rows *s, const uint8_t *packet, unsigned c)
{
	__m256i words = *(const __m256i_u *)packet;

	s->v3 ^= words;
	sip_round(s);
	if (c == 2)
		sip_round(s);
	s->v0 ^= words;
}

static TARGET ALWAYS_INLINE void absorb(__m256i_u *lanes, const uint8_t *packets, size_t count,
					unsigned c)
{
	struct rows s = load_rows(lanes);

	for (; count--; packets += SIP_TREE_PACKET_SIZE)
		absorb_packet(&s, packets, c);
	lanes[0] = s.v0;
	lanes[1] = s.v1;
	lanes[2] = s.v2;
	lanes[3] = s.v3;
}

static TARGET void start_lanes(struct sip_lanes *lanes, const uint8_t *key)
{
	__m256i keys = *(const __m256i_u *)key ^
		       (_mm256_set1_epi64x(SIP_TREE_LANES) | _mm256_setr_epi64x(0, 1, 2, 3));

	for (size_t i = 0; i < ARRAY_SIZE(lanes->v); i++)
		*(__m256i_u *)lanes->v[i] = keys ^ _mm256_set1_epi64x((int64_t)sip_constants[i]);
}

static TARGET void absorb24(void *lanes, const uint8_t *packets, size_t count)
{
	absorb(lanes, packets, count, 2);
}

static TARGET void absorb13(void *lanes, const uint8_t *packets, size_t count)
{
	absorb(lanes, packets, count, 1);
}

static TARGET void close_lanes(uint64_t hashes[SIP_TREE_LANES], const struct sip_lanes *lanes,
			       const uint8_t *packet, unsigned c, unsigned d)
{
	struct rows s = load_rows(lanes);

	absorb_packet(&s, packet, c);
	s.v2 ^= _mm256_set1_epi64x(0xff);
	while (d--)
		sip_round(&s);
	*(__m256i_u *)hashes = s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
}

const struct sip_tree_calls sip_tree_avx2 = { start_lanes, absorb24, absorb13, close_lanes };
