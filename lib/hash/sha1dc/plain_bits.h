/* store_bits() for template.h, in plain C. */

static ALWAYS_INLINE void store_bits(uint8_t *to, words bytes, unsigned bit)
{
	for (size_t i = 0; i < LANES / 2; i++) {
		uint64_t pair = bytes[2 * i] | (uint64_t)bytes[2 * i + 1] << 32;

		/* The product adds up the eight bits, each shifted to its place in the top byte. */
		to[i] = (uint8_t)((pair >> bit & 0x0101010101010101) * 0x0102040810204080 >> 56);
	}
}
