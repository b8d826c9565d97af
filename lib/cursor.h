#ifndef LIB_CURSOR_H
#define LIB_CURSOR_H

/* Checked reading of untrusted bytes. A call that returns false has consumed nothing. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lib/byteorder.h"

/* Borrowed bytes. Taking from the front makes it a cursor. */
struct span {
	const uint8_t *data;
	size_t size;
};

/* For printf's "%.*s". */
#define SPAN_ARG(span) (int)(span).size, (const char *)(span).data

static inline struct span span_of(const void *data, size_t size)
{
	return (struct span){ data, size };
}

static inline struct span span_of_string(const char *text)
{
	return span_of(text, strlen(text));
}

static inline bool span_equal(struct span a, struct span b)
{
	/* Only an empty span has no data. */
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker) */
	return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

static inline bool span_is(struct span span, const char *text)
{
	return span_equal(span, span_of_string(text));
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
	size_t size = strlen(prefix);

	return span.size >= size && span_is(span_of(span.data, size), prefix);
}

static inline bool cursor_take(struct span *out, struct span *in, size_t size)
{
	if (size > in->size)
		return false;
	*out = span_of(in->data, size);
	if (size)
		*in = span_of(in->data + size, in->size - size);
	return true;
}

static inline bool cursor_skip(struct span *in, size_t size)
{
	struct span skipped;

	return cursor_take(&skipped, in, size);
}

static inline bool cursor_skip_prefix(struct span *in, const char *prefix)
{
	return span_starts_with(*in, prefix) && cursor_skip(in, strlen(prefix));
}

/* Consumes @delimiter too, but leaves it out of @out. */
static inline bool cursor_take_until(struct span *out, struct span *in, uint8_t delimiter)
{
	const uint8_t *end = in->size ? memchr(in->data, delimiter, in->size) : NULL;

	return end && cursor_take(out, in, (size_t)(end - in->data)) && cursor_skip(in, 1);
}

/* The next line without its newline, which the last line may lack. */
static inline bool cursor_take_line(struct span *out, struct span *in)
{
	return cursor_take_until(out, in, '\n') || (in->size && cursor_take(out, in, in->size));
}

static inline bool cursor_take_byte(uint8_t *out, struct span *in)
{
	if (!in->size)
		return false;
	*out = *in->data++;
	in->size--;
	return true;
}

static inline bool cursor_take_be16(uint16_t *out, struct span *in)
{
	if (in->size < sizeof(*out))
		return false;
	*out = load_be16(in->data);
	return cursor_skip(in, sizeof(*out));
}

static inline bool cursor_take_be32(uint32_t *out, struct span *in)
{
	if (in->size < sizeof(*out))
		return false;
	*out = load_be32(in->data);
	return cursor_skip(in, sizeof(*out));
}

static inline bool cursor_take_be64(uint64_t *out, struct span *in)
{
	if (in->size < sizeof(*out))
		return false;
	*out = load_be64(in->data);
	return cursor_skip(in, sizeof(*out));
}

/* One or more decimal digits whose value fits. */
static inline bool cursor_take_decimal(uint64_t *out, struct span *in)
{
	uint64_t value = 0;
	size_t digits = 0;

	for (; digits < in->size && in->data[digits] >= '0' && in->data[digits] <= '9'; digits++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, in->data[digits] - '0', &value))
			return false;
	*out = value;
	return digits && cursor_skip(in, digits);
}

#endif
