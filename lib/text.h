#ifndef LIB_TEXT_H
#define LIB_TEXT_H

#include "lib/buffer.h"

/* These return a string for free(), or NULL when out of memory. */
char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *string_from_span(struct span span);

static inline bool string_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool string_ends_with(const char *text, const char *suffix);

/*
 * Looks at the byte-order mark of a file that a person has saved. Skips that of UTF-8; for that of
 * UTF-16 it returns iconv's name of the encoding, and otherwise NULL.
 */
const char *text_check_mark(struct span *text);
/* Converts @text to UTF-8 if it is UTF-16. Without a mark, that must begin with ASCII. */
MUST_CHECK int text_decode(struct buffer *text, struct vcs_error *err);

/* Owns its strings; zero-initialise. Adding one puts a NULL after it, as in argv. */
struct string_list {
	char **items;
	size_t count;
	size_t capacity;
};

static inline const char *const *string_list_argv(const struct string_list *list)
{
	return (const char *const *)list->items;
}

MUST_CHECK int string_list_add(struct string_list *list, const char *text, struct vcs_error *err);
/* Takes @text over, also on failure. NULL is a failed allocation, as from string_format(). */
MUST_CHECK int string_list_adopt(struct string_list *list, char *text, struct vcs_error *err);
bool string_list_contains(const struct string_list *list, const char *text);
void string_list_sort(struct string_list *list);
void string_list_release(struct string_list *list);

/* Writes 2 * @size lower-case digits and no terminator. */
void hex_encode(char *out, const uint8_t *bytes, size_t size);
/* Reads 2 * @size digits of either case. */
bool hex_decode(uint8_t *out, const void *digits, size_t size);
/* 0 to 15, or -1 for what is no hexadecimal digit. */
int hex_digit_value(uint8_t digit);

#endif
