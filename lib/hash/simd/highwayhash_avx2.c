/* HighwayHash with AVX2: a chain is four registers, so three messages fit beside one another. */

#include <immintrin.h>

#include "lib/hash/highwayhash.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("avx2")))
#define MAX_LANES 3

struct highway_lanes {
	__m256i v0, v1, mul0, mul1;
};

/* In halves: plain C has just written a new chain, and a load cannot forward from two stores. */
static TARGET ALWAYS_INLINE __m256i load_row(const __m128i *halves)
{
	return _mm256_loadu2_m128i(halves + 1, halves);
}

static TARGET ALWAYS_INLINE struct highway_lanes load_chain(const __m128i *halves)
{
	return (struct highway_lanes){ load_row(halves), load_row(halves + 2), load_row(halves + 4),
				       load_row(halves + 6) };
}

/* For a chain that store_chain() has most likely written. */
static TARGET ALWAYS_INLINE struct highway_lanes load_stored_chain(const __m256i_u *rows)
{
	return (struct highway_lanes){ rows[0], rows[1], rows[2], rows[3] };
}

static TARGET ALWAYS_INLINE void store_chain(__m256i_u *rows, struct highway_lanes chain)
{
	rows[0] = chain.v0;
	rows[1] = chain.v1;
	rows[2] = chain.mul0;
	rows[3] = chain.mul1;
}

/* The low half of each word of @a times the high half of that of @b. */
static TARGET ALWAYS_INLINE __m256i multiply(__m256i a, __m256i b)
{
	return _mm256_mul_epu32(a, _mm256_srli_epi64(b, 32));
}

/* Adds to v1 last, since that is ready last. The empty statements keep gcc to this order. */
static TARGET ALWAYS_INLINE void inject(struct highway_lanes *c, __m256i packet)
{
	packet = _mm256_add_epi64(packet, c->mul0);
	__asm__("" : "+x"(packet));
	c->v1 = _mm256_add_epi64(c->v1, packet);
	__asm__ volatile("" : "+x"(c->v1));
}

/* For a closing round, whose packet comes from v0 and so is ready after v1. */
static TARGET ALWAYS_INLINE void inject_late(struct highway_lanes *c, __m256i packet)
{
	c->v1 = _mm256_add_epi64(c->v1, c->mul0);
	__asm__("" : "+x"(c->v1));
	c->v1 = _mm256_add_epi64(c->v1, packet);
	__asm__ volatile("" : "+x"(c->v1));
}

/* The rest of a round. Injecting into every lane before mixing any is 4% faster on Zen 3. */
static TARGET ALWAYS_INLINE void mix(struct highway_lanes *c)
{
	const __m256i zipper = _mm256_setr_epi8(HIGHWAY_ZIPPER, HIGHWAY_ZIPPER);

	c->mul0 = _mm256_xor_si256(c->mul0, multiply(c->v1, c->v0));
	c->v0 = _mm256_add_epi64(c->v0, c->mul1);
	c->mul1 = _mm256_xor_si256(c->mul1, multiply(c->v0, c->v1));
	c->v0 = _mm256_add_epi64(c->v0, _mm256_shuffle_epi8(c->v1, zipper));
	c->v1 = _mm256_add_epi64(c->v1, _mm256_shuffle_epi8(c->v0, zipper));
}

static TARGET ALWAYS_INLINE void compress_lanes(void *const chains[], const uint8_t *const blocks[],
						size_t count, size_t lanes)
{
	struct highway_lanes chain[MAX_LANES];

	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		chain[i] = load_chain(chains[i]);
	for (size_t at = 0; at < count * HIGHWAY_PACKET_SIZE; at += HIGHWAY_PACKET_SIZE) {
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			inject(&chain[i], _mm256_loadu_si256((const void *)(blocks[i] + at)));
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			mix(&chain[i]);
	}
	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		store_chain(chains[i], chain[i]);
}

DEFINE_COMPRESS(highwayhash_compress_avx2, 1)
DEFINE_COMPRESS(highwayhash_compress_avx2_x2, 2)
DEFINE_COMPRESS(highwayhash_compress_avx2_x3, 3)

/* Mixes @size, 1 to 32, into the chain if it is not a whole packet, and returns the padded packet.
 */
static TARGET ALWAYS_INLINE __m256i pad(struct highway_lanes *c, const uint8_t *tail, size_t size)
{
	const __m256i places = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
	__m256i sizes, whole, place, odd;

	if (size == HIGHWAY_PACKET_SIZE)
		return _mm256_loadu_si256((const void *)tail);
	sizes = _mm256_set1_epi32((int)size);
	c->v0 = _mm256_add_epi64(c->v0, sizes);
	c->v1 = _mm256_sllv_epi32(c->v1, sizes) |
		_mm256_srlv_epi32(c->v1, _mm256_set1_epi32(32 - (int)size));

	/* A masked load does not touch the words that it leaves out. */
	whole = _mm256_cmpgt_epi32(_mm256_srli_epi32(sizes, 2), places);
	place = _mm256_cmpeq_epi32(_mm256_set1_epi32((int)highway_odd_place(size)), places);
	odd = _mm256_set1_epi32((int)highway_odd_word(tail, size));
	return _mm256_maskload_epi32((const void *)tail, whole) | (odd & place);
}

/* One vpermd would do, but takes twice as long as these two on Zen. */
static TARGET ALWAYS_INLINE __m256i permute(__m256i words)
{
	words = _mm256_shuffle_epi32(words, 0xb1);
	return _mm256_permute2x128_si256(words, words, 1);
}

/* In each 128-bit half, @low ^ @high << 1 ^ @high << 2, where @high has lost its top two bits. */
static TARGET ALWAYS_INLINE __m256i reduce(__m256i low, __m256i high)
{
	const __m256i kept = _mm256_setr_epi64x(-1, UINT64_MAX >> 2, -1, UINT64_MAX >> 2);
	__m256i carried = _mm256_srli_epi64(_mm256_slli_si256(high, 8), 62);
	__m256i doubled = _mm256_slli_epi64(high & kept, 1);

	return low ^ doubled ^ _mm256_add_epi64(doubled, doubled) ^ carried ^
	       _mm256_srli_epi64(carried, 1);
}

static TARGET ALWAYS_INLINE void store_digest(uint8_t *digest, struct highway_lanes c, size_t size)
{
	__m256i low = _mm256_add_epi64(c.v0, c.mul0), high = _mm256_add_epi64(c.v1, c.mul1);

	if (size == 8) {
		_mm_storeu_si64(digest, _mm256_castsi256_si128(_mm256_add_epi64(low, high)));
	} else if (size == 16) {
		_mm_storeu_si128((void *)digest, _mm_add_epi64(_mm256_castsi256_si128(low),
							       _mm256_extracti128_si256(high, 1)));
	} else {
		_mm256_storeu_si256((void *)digest, reduce(low, high));
	}
}

static TARGET ALWAYS_INLINE void close_lanes(const struct hash_ending *endings, size_t lanes,
					     size_t digest_size)
{
	struct highway_lanes chain[MAX_LANES];

	UNROLLED
	for (size_t i = 0; i < lanes; i++) {
		chain[i] = lanes > 1 ? load_stored_chain(endings[i].chain) :
				       load_chain(endings[i].chain);
		if (endings[i].size) {
			inject(&chain[i], pad(&chain[i], endings[i].tail, endings[i].size));
			mix(&chain[i]);
		}
	}
	for (unsigned rounds = highway_closing_rounds(digest_size); rounds; rounds--) {
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			inject_late(&chain[i], permute(chain[i].v0));
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			mix(&chain[i]);
	}
	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		store_digest(endings[i].digest, chain[i], digest_size);
}

TARGET void highwayhash_close_avx2(const struct hash_ending *endings, size_t count,
				   size_t digest_size)
{
	if (count == MAX_LANES) {
		close_lanes(endings, MAX_LANES, digest_size);
		return;
	}
	for (size_t i = 0; i < count; i++)
		close_lanes(endings + i, 1, digest_size);
}
