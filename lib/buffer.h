#ifndef LIB_BUFFER_H
#define LIB_BUFFER_H

#include <stdarg.h>

#include "lib/cursor.h"
#include "lib/error.h"

/*
 * Growable bytes; zero-initialise. As with a stdio stream, a failed append is remembered and
 * later ones do nothing, so one buffer_check() before the contents are used covers them all.
 */
struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool failed;
};

void buffer_release(struct buffer *buffer);

/* Makes room for @extra more bytes and a terminator. */
bool buffer_reserve(struct buffer *buffer, size_t extra);

/* Grows by @extra uninitialised bytes and returns them, or NULL. */
static inline uint8_t *buffer_extend(struct buffer *buffer, size_t extra)
{
	if ((buffer->failed || extra >= buffer->capacity - buffer->size) &&
	    !buffer_reserve(buffer, extra))
		return NULL;
	buffer->size += extra;
	return buffer->data + buffer->size - extra;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	uint8_t *room = buffer_extend(buffer, size);

	if (room && size)
		memcpy(room, data, size);
}

static inline void buffer_append_span(struct buffer *buffer, struct span span)
{
	buffer_append(buffer, span.data, span.size);
}

static inline void buffer_append_string(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

static inline void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
	buffer_append(buffer, &byte, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Empties it and forgets a failure, but keeps the memory. */
static inline void buffer_clear(struct buffer *buffer)
{
	buffer->size = 0;
	buffer->failed = false;
}

static inline MUST_CHECK int buffer_check(const struct buffer *buffer, struct vcs_error *err)
{
	return buffer->failed ? error_no_memory(err) : 0;
}

static inline struct span buffer_span(const struct buffer *buffer)
{
	return span_of(buffer->data, buffer->size);
}

/* The contents with a NUL after them, valid until the next change; "" after a failure. */
const char *buffer_string(struct buffer *buffer);

/* Hands the contents over as a string for free() and resets @buffer; NULL after a failure. */
char *buffer_detach(struct buffer *buffer);

/*
 * Makes room for @needed elements in a malloc'd array with a size_t capacity:
 * `rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);`
 */
#define ARRAY_RESERVE(items, capacity, needed, err) \
	array_reserve(&(items), &(capacity), (needed), sizeof(__typeof__(*(items))), (err))

MUST_CHECK int array_reserve(void *items_address, size_t *capacity, size_t needed, size_t item_size,
			     struct vcs_error *err);

/* Zero-initialise; release with free(list.items). */
struct numbers {
	uint32_t *items;
	size_t count;
	size_t capacity;
};

static inline int numbers_add(struct numbers *list, uint32_t n, struct vcs_error *err)
{
	int rc = list->count < list->capacity ?
			 0 :
			 ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);

	if (!rc)
		list->items[list->count++] = n;
	return rc;
}

/* A hint for large arrays, which are filled at once and read at random: it saves faults and misses.
 */
void memory_prefer_huge_pages(void *data, size_t size);

/* calloc() that returns NULL only on failure, also for no elements. */
void *array_new(size_t count, size_t item_size);

#endif
