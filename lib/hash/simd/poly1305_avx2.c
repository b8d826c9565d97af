/*
 * Poly1305 with AVX2. Each of four lanes sums every fourth block by Horner's rule in r^4; at the
 * end they are multiplied by r^4, r^3, r^2 and r and added up. Numbers are five limbs of 26 bits.
 */

#include <immintrin.h>

#include "lib/hash/poly1305.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("avx2,bmi2")))
#define LANES 4
#define LIMBS 5
#define LIMB_BITS 26
#define GROUP_SIZE (LANES * POLY_BLOCK_SIZE)
#define MIN_BLOCKS 12 /* fewer do not pay for the powers of r */

struct poly_lanes {
	__m256i limb[LIMBS];
};

/* A product's limbs past the fifth wrap around, five times as large. */
struct factor {
	struct poly_lanes plain, times5;
};

static TARGET ALWAYS_INLINE __m256i low_bits(__m256i words)
{
	return words & _mm256_set1_epi64x((1 << LIMB_BITS) - 1);
}

static TARGET ALWAYS_INLINE __m256i times5(__m256i words)
{
	return _mm256_add_epi64(words, _mm256_slli_epi64(words, 2));
}

static TARGET ALWAYS_INLINE struct poly_lanes split(__m256i low, __m256i high, __m256i top)
{
	return (struct poly_lanes){ {
		low_bits(low),
		low_bits(_mm256_srli_epi64(low, 26)),
		low_bits(_mm256_srli_epi64(low, 52) | _mm256_slli_epi64(high, 12)),
		low_bits(_mm256_srli_epi64(high, 14)),
		_mm256_srli_epi64(high, 40) | _mm256_slli_epi64(top, 24),
	} };
}

/* Unpacking leaves the blocks in the order 0, 2, 1, 3. */
static TARGET ALWAYS_INLINE struct poly_lanes load_group(const uint8_t *blocks)
{
	const __m256i_u *pairs = (const __m256i_u *)blocks;

	return split(_mm256_unpacklo_epi64(pairs[0], pairs[1]),
		     _mm256_unpackhi_epi64(pairs[0], pairs[1]), _mm256_set1_epi64x(1));
}

static TARGET ALWAYS_INLINE struct poly_lanes gather(struct poly_number a, struct poly_number b,
						     struct poly_number c, struct poly_number d)
{
	return split((__m256i)(__v4du){ a.low, b.low, c.low, d.low },
		     (__m256i)(__v4du){ a.high, b.high, c.high, d.high },
		     (__m256i)(__v4du){ a.top, b.top, c.top, d.top });
}

static TARGET ALWAYS_INLINE struct factor factor_of(struct poly_lanes plain)
{
	struct factor factor = { .plain = plain };

	UNROLLED
	for (int i = 0; i < LIMBS; i++)
		factor.times5.limb[i] = times5(plain.limb[i]);
	return factor;
}

/* Limbs of 28 bits times limbs of 30 leave room in 64 for two such products. */
static TARGET ALWAYS_INLINE struct poly_lanes
add_product(struct poly_lanes sum, struct poly_lanes a, const struct factor *b)
{
	UNROLLED
	for (int i = 0; i < LIMBS; i++) {
		UNROLLED
		for (int k = 0; k < LIMBS; k++) {
			__m256i limb =
				k >= i ? b->plain.limb[k - i] : b->times5.limb[k - i + LIMBS];

			sum.limb[k] =
				_mm256_add_epi64(sum.limb[k], _mm256_mul_epu32(a.limb[i], limb));
			/* Or the compiler does every multiplication first, and spills them. */
			__asm__("" : "+x"(sum.limb[k]));
		}
	}
	return sum;
}

/* Two interleaved chains of carries, which bring each limb to 26 bits or barely more. */
static TARGET ALWAYS_INLINE struct poly_lanes carry(struct poly_lanes a)
{
	static const int order[] = { 3, 0, 4, 1, 2, 0, 3 };

	UNROLLED
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		int from = order[i], to = (from + 1) % LIMBS;
		__m256i excess = _mm256_srli_epi64(a.limb[from], LIMB_BITS);

		a.limb[from] = low_bits(a.limb[from]);
		a.limb[to] = _mm256_add_epi64(a.limb[to], to ? excess : times5(excess));
	}
	return a;
}

static TARGET ALWAYS_INLINE uint64_t add_lanes(__m256i words)
{
	__m128i pair =
		_mm_add_epi64(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));

	return (uint64_t)_mm_cvtsi128_si64(pair) + (uint64_t)_mm_extract_epi64(pair, 1);
}

/* Takes limbs that have not been carried. */
static TARGET ALWAYS_INLINE struct poly_number total(struct poly_lanes a)
{
	poly_wide low = add_lanes(a.limb[0]) + ((poly_wide)add_lanes(a.limb[1]) << 26) +
			((poly_wide)add_lanes(a.limb[2]) << 52);
	poly_wide high = (low >> 64) + ((poly_wide)add_lanes(a.limb[3]) << 14) +
			 ((poly_wide)add_lanes(a.limb[4]) << 40);

	return poly_fold(
		(struct poly_number){ (uint64_t)low, (uint64_t)high, (uint64_t)(high >> 64) });
}

static TARGET void absorb_groups(struct poly_chain *chain, const uint8_t *group, size_t count)
{
	const struct poly_number none = { 0 }, r1 = { chain->r[0], chain->r[1], 0 };
	const struct poly_number r2 = poly_multiply(r1, chain->r), r3 = poly_multiply(r2, chain->r);
	const struct poly_number r4 = poly_multiply(r3, chain->r);
	const struct poly_lanes zero = { 0 }, before = gather(chain->sum, none, none, none);
	const struct factor step = factor_of(gather(r4, r4, r4, r4));
	const struct factor closing = factor_of(gather(r4, r2, r3, r1));
	struct poly_lanes sum = load_group(group);
	size_t i = 1;

	UNROLLED
	for (int k = 0; k < LIMBS; k++)
		sum.limb[k] = _mm256_add_epi64(sum.limb[k], before.limb[k]);
	/* Two groups at a time need half the carries. */
	if (count > 4) {
		const struct factor leap = factor_of(carry(add_product(zero, step.plain, &step)));

		for (; i + 1 < count; i += 2) {
			struct poly_lanes next =
				add_product(load_group(group + (i + 1) * GROUP_SIZE),
					    load_group(group + i * GROUP_SIZE), &step);

			sum = carry(add_product(next, sum, &leap));
		}
	}
	for (; i < count; i++)
		sum = carry(add_product(load_group(group + i * GROUP_SIZE), sum, &step));
	chain->sum = total(add_product(zero, sum, &closing));
}

void poly1305_absorb_avx2(void *chain, const uint8_t *blocks, size_t count)
{
	size_t groups = count < MIN_BLOCKS ? 0 : count / LANES;

	if (groups)
		absorb_groups(chain, blocks, groups);
	poly1305_absorb_portable(chain, blocks + groups * GROUP_SIZE, count - groups * LANES);
}
