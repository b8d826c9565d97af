#include "lib/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/system/system.h"

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

bool buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (extra >= SIZE_MAX - buffer->size ||
	    ARRAY_RESERVE(buffer->data, buffer->capacity, buffer->size + extra + 1, NULL))
		buffer->failed = true;
	return !buffer->failed;
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
	va_list again;
	int length;

	va_copy(again, args);
	length = vsnprintf(NULL, 0, format, args);
	if (length < 0) {
		buffer->failed = true;
	} else {
		uint8_t *room = buffer_extend(buffer, (size_t)length);

		if (room)
			vsnprintf((char *)room, (size_t)length + 1, format, again);
	}
	va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buffer_vprintf(buffer, format, args);
	va_end(args);
}

const char *buffer_string(struct buffer *buffer)
{
	if (buffer->failed || !buffer->data)
		return "";
	buffer->data[buffer->size] = '\0';
	return (const char *)buffer->data;
}

char *buffer_detach(struct buffer *buffer)
{
	char *text = NULL;

	if (buffer_reserve(buffer, 0)) {
		buffer->data[buffer->size] = '\0';
		text = (char *)buffer->data;
		buffer->data = NULL;
	}
	buffer_release(buffer);
	return text;
}

void memory_prefer_huge_pages(void *data, size_t size)
{
	system_use_huge_pages(data, size);
}

int array_reserve(void *items_address, size_t *capacity, size_t needed, size_t item_size,
		  struct vcs_error *err)
{
	size_t grown = MAX_OF(needed, *capacity + *capacity / 2 + 16);
	size_t bytes;
	void *items;

	if (needed <= *capacity)
		return 0;
	if (__builtin_mul_overflow(grown, item_size, &bytes) || bytes > PTRDIFF_MAX)
		return error_no_memory(err);
	/* The array's pointer may have any type, so it is copied rather than aliased. */
	memcpy(&items, items_address, sizeof(items));
	items = realloc(items, bytes);
	if (!items)
		return error_no_memory(err);
	if (!*capacity)
		memory_prefer_huge_pages(items, bytes);
	memcpy(items_address, &items, sizeof(items));
	*capacity = grown;
	return 0;
}

void *array_new(size_t count, size_t item_size)
{
	void *items = calloc(MAX_OF(count, 1), item_size);

	if (items)
		memory_prefer_huge_pages(items, count * item_size);
	return items;
}
