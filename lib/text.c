#include "lib/text.h"

#include <iconv.h>
#include <stdlib.h>

char *string_format(const char *format, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	return buffer_detach(&text);
}

char *string_from_span(struct span span)
{
	struct buffer text = { 0 };

	buffer_append_span(&text, span);
	return buffer_detach(&text);
}

bool string_ends_with(const char *text, const char *suffix)
{
	size_t size = strlen(text), suffix_size = strlen(suffix);

	return size >= suffix_size && !strcmp(text + size - suffix_size, suffix);
}

const char *text_check_mark(struct span *text)
{
	if (cursor_skip_prefix(text, "\xef\xbb\xbf"))
		return NULL;
	if (span_starts_with(*text, "\xff\xfe"))
		return "UTF-16LE";
	return span_starts_with(*text, "\xfe\xff") ? "UTF-16BE" : NULL;
}

static int convert_utf16(struct buffer *text, const char *encoding, struct vcs_error *err)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	size_t left = text->size, room = left / 2 * 3; /* a unit takes at most three bytes */
	struct buffer utf8 = { 0 };
	char *in = (char *)text->data, *out;

	if ((intptr_t)converter == -1)
		return error_from_errno(err, "iconv cannot read %s; save the file as UTF-8",
					encoding);
	out = (char *)buffer_extend(&utf8, room);
	/* Half a surrogate pair does no harm in a comment, and the parser refuses it elsewhere. */
	while (out && iconv(converter, &in, &left, &out, &room) == (size_t)-1) {
		*out++ = '?';
		room--;
		in += 2;
		left -= 2;
	}
	iconv_close(converter);
	if (!out)
		return error_no_memory(err);
	utf8.size -= room;
	buffer_release(text);
	*text = utf8;
	return 0;
}

int text_decode(struct buffer *text, struct vcs_error *err)
{
	const char *encoding = text_check_mark(&(struct span){ text->data, text->size });

	if (!text->size || text->size % 2)
		return 0;
	if (!text->data[0] != !text->data[1])
		encoding = text->data[0] ? "UTF-16LE" : "UTF-16BE";
	return encoding ? convert_utf16(text, encoding, err) : 0;
}

int string_list_adopt(struct string_list *list, char *text, struct vcs_error *err)
{
	if (!text || ARRAY_RESERVE(list->items, list->capacity, list->count + 2, err)) {
		free(text);
		return error_no_memory(err);
	}
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
	return 0;
}

int string_list_add(struct string_list *list, const char *text, struct vcs_error *err)
{
	return string_list_adopt(list, strdup(text), err);
}

bool string_list_contains(const struct string_list *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], text))
			return true;
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void string_list_sort(struct string_list *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_strings);
}

void string_list_release(struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct string_list){ 0 };
}

void hex_encode(char *out, const uint8_t *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < size; i++) {
		out[2 * i] = digits[bytes[i] >> 4];
		out[2 * i + 1] = digits[bytes[i] & 15];
	}
}

int hex_digit_value(uint8_t digit)
{
	/* One more than the value, so that the default means "no". Branches mispredict on ids. */
	static const uint8_t values[256] = {
		['0'] = 1,  2,	3,  4,	5,  6,	7, 8, 9, 10, /* digits */
		['A'] = 11, 12, 13, 14, 15, 16,		     /* upper case */
		['a'] = 11, 12, 13, 14, 15, 16,		     /* lower case */
	};

	return values[digit] - 1;
}

bool hex_decode(uint8_t *out, const void *digits, size_t size)
{
	const uint8_t *in = digits;

	for (size_t i = 0; i < size; i++) {
		int high = hex_digit_value(in[2 * i]);
		int low = high < 0 ? -1 : hex_digit_value(in[2 * i + 1]);

		if (low < 0)
			return false;
		out[i] = (uint8_t)(high << 4 | low);
	}
	return true;
}
