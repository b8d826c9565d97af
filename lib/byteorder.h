#ifndef LIB_BYTEORDER_H
#define LIB_BYTEORDER_H

/* Unaligned loads and stores. Compilers turn each into one or two instructions. */

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define ORDER_le(bits, value) (value)
#define ORDER_be(bits, value) __builtin_bswap##bits(value)
#else
#define ORDER_le(bits, value) __builtin_bswap##bits(value)
#define ORDER_be(bits, value) (value)
#endif

/* Defines load_be32(from), store_be32(to, value) and their like. */
#define DEFINE_ACCESSORS(order, bits)                                          \
	static inline uint##bits##_t load_##order##bits(const void *from)      \
	{                                                                      \
		uint##bits##_t value;                                          \
		memcpy(&value, from, sizeof(value));                           \
		return ORDER_##order(bits, value);                             \
	}                                                                      \
	static inline void store_##order##bits(void *to, uint##bits##_t value) \
	{                                                                      \
		value = ORDER_##order(bits, value);                            \
		memcpy(to, &value, sizeof(value));                             \
	}

DEFINE_ACCESSORS(be, 16)
DEFINE_ACCESSORS(be, 32)
DEFINE_ACCESSORS(be, 64)
DEFINE_ACCESSORS(le, 32)
DEFINE_ACCESSORS(le, 64)

#endif
