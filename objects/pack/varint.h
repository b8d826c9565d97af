#ifndef OBJECTS_PACK_VARINT_H
#define OBJECTS_PACK_VARINT_H

/* Git's two encodings of a number in groups of seven bits, where the top bit says "more". */

#include "lib/cursor.h"

#define VARINT_MAX_SIZE 10
#define VARINT_MORE 0x80
#define VARINT_BITS 0x7f

/* A size: the lowest group comes first. */
static inline bool cursor_take_size_varint(uint64_t *out, struct span *in)
{
	uint64_t value = 0;

	for (size_t i = 0; i < in->size && i < VARINT_MAX_SIZE; i++) {
		uint64_t group = in->data[i] & VARINT_BITS;

		if (group > UINT64_MAX >> (7 * i))
			return false;
		value |= group << (7 * i);
		if (!(in->data[i] & VARINT_MORE)) {
			*out = value;
			return cursor_skip(in, i + 1);
		}
	}
	return false;
}

/* Returns how many bytes it wrote. */
static inline size_t put_size_varint(uint8_t *out, uint64_t value)
{
	size_t size = 0;

	for (; value > VARINT_BITS; value >>= 7)
		out[size++] = (uint8_t)(value | VARINT_MORE);
	out[size++] = (uint8_t)value;
	return size;
}

/* A distance: the highest group comes first, and each length starts where the last one ended. */
static inline bool cursor_take_offset_varint(uint64_t *out, struct span *in)
{
	uint64_t value = 0;

	for (size_t i = 0; i < in->size; i++) {
		value |= in->data[i] & VARINT_BITS;
		if (!(in->data[i] & VARINT_MORE)) {
			*out = value;
			return cursor_skip(in, i + 1);
		}
		if (value >= UINT64_MAX >> 7)
			return false;
		value = (value + 1) << 7;
	}
	return false;
}

static inline size_t put_offset_varint(uint8_t *out, uint64_t value)
{
	size_t size = 1;

	for (uint64_t rest = value >> 7; rest; rest = (rest - 1) >> 7)
		size++;
	out[size - 1] = value & VARINT_BITS;
	for (size_t i = size - 1; i--;) {
		value = (value >> 7) - 1;
		out[i] = (uint8_t)(value | VARINT_MORE);
	}
	return size;
}

#endif
