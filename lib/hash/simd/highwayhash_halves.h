/*
 * HighwayHash on 128-bit registers. The chain's two halves meet only in the closing rounds. Include
 * this after defining TARGET, the type vector (two 64-bit words, for + and ^), and load_vector(),
 * multiply(), zip() and swap_halves().
 */

struct half {
	vector v0, v1, mul0, mul1;
};

static TARGET ALWAYS_INLINE struct half load_half(const vector *rows, size_t which)
{
	return (struct half){ rows[which], rows[2 + which], rows[4 + which], rows[6 + which] };
}

static TARGET ALWAYS_INLINE void store_half(vector *rows, size_t which, struct half half)
{
	rows[which] = half.v0;
	rows[2 + which] = half.v1;
	rows[4 + which] = half.mul0;
	rows[6 + which] = half.mul1;
}

static TARGET ALWAYS_INLINE void mix(struct half *h, vector words)
{
	h->v1 += h->mul0 + words;
	h->mul0 ^= multiply(h->v1, h->v0);
	h->v0 += h->mul1;
	h->mul1 ^= multiply(h->v0, h->v1);
	h->v0 += zip(h->v1);
	h->v1 += zip(h->v0);
}

static TARGET ALWAYS_INLINE void compress_halves(void *chain, const uint8_t *packet, size_t count)
{
	struct half low = load_half(chain, 0), high = load_half(chain, 1);

	for (; count--; packet += HIGHWAY_PACKET_SIZE) {
		mix(&low, load_vector(packet));
		mix(&high, load_vector(packet + 16));
	}
	store_half(chain, 0, low);
	store_half(chain, 1, high);
}

static TARGET ALWAYS_INLINE void stir_halves(void *chain, unsigned rounds)
{
	struct half low = load_half(chain, 0), high = load_half(chain, 1);

	while (rounds--) {
		vector from_low = swap_halves(low.v0);

		mix(&low, swap_halves(high.v0));
		mix(&high, from_low);
	}
	store_half(chain, 0, low);
	store_half(chain, 1, high);
}
