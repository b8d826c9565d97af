#include "objects/revision/text_filter.h"

/* More than is ever looked at on either side of a word's start. No rule looks past a newline. */
#define CONTEXT_SIZE 128

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
#define UNICODE_ESCAPE_DIGITS 4
#define RGBA_DIGITS 8
#define RGB_DIGITS 6

/* A run of hexadecimal digits within @text. */
struct word {
	struct span text;
	size_t start;
	size_t end;
};

static bool is_digit(uint8_t byte)
{
	return byte >= '0' && byte <= '9';
}

static bool is_hex(uint8_t byte)
{
	return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'f');
}

/* Bytes beyond ASCII are not: they are as likely to be quotes, or a script without spaces. */
static bool is_word_byte(uint8_t byte)
{
	return is_digit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* In @shape, 'x' is a hexadecimal digit, '9' a decimal one, and all else stands for itself. */
static bool has_shape_at(struct span text, size_t at, const char *shape)
{
	for (; *shape; shape++, at++) {
		uint8_t byte = at < text.size ? text.data[at] : 0;

		if (!(*shape == 'x' ? is_hex(byte) :
		      *shape == '9' ? is_digit(byte) :
				      byte == (uint8_t)*shape))
			return false;
	}
	return true;
}

static bool follows(const struct word *word, const char *shape)
{
	return word->start >= strlen(shape) &&
	       has_shape_at(word->text, word->start - strlen(shape), shape);
}

/* In JSON, an id at the start of a line comes right after the letter of an escape. */
static bool stands_alone(const struct word *word)
{
	if (word->end < word->text.size && is_word_byte(word->text.data[word->end]))
		return false;
	return !word->start || !is_word_byte(word->text.data[word->start - 1]) ||
	       follows(word, "\\n") || follows(word, "\\r") || follows(word, "\\t") ||
	       follows(word, "\\uxxxx");
}

static bool is_in_uuid(const struct word *word)
{
	static const uint8_t group_starts[] = { 0, 9, 14, 19, 24 };

	for (size_t i = 0; i < ARRAY_SIZE(group_starts) && group_starts[i] <= word->start; i++)
		if (has_shape_at(word->text, word->start - group_starts[i], UUID_SHAPE))
			return true;
	return false;
}

static bool is_colour(const struct word *word)
{
	size_t digits = word->end - word->start;

	return (digits <= RGB_DIGITS || digits == RGBA_DIGITS) && follows(word, "#");
}

/* For decimal digits: a ticket's number, part of a fraction, or a value in JSON. */
static bool is_placed_as_number(const struct word *word)
{
	return follows(word, "#") || follows(word, "9.") || follows(word, "\":") ||
	       follows(word, "\": ") || has_shape_at(word->text, word->end, ".9");
}

static bool has_byte_between(struct span digits, uint8_t low, uint8_t high)
{
	for (size_t i = 0; i < digits.size; i++)
		if (digits.data[i] >= low && digits.data[i] <= high)
			return true;
	return false;
}

/* Leaves @out empty if @word is to stay. */
static int translate_word(struct oid_hex *out, struct text_filter *filter, const struct word *word,
			  struct vcs_error *err)
{
	struct span digits = span_of(word->text.data + word->start, word->end - word->start);
	struct oid_prefix id;
	bool upper, lower;
	int rc;

	out->text[0] = '\0';
	if (!stands_alone(word) || !oid_prefix_parse(&id, digits) || is_in_uuid(word) ||
	    is_colour(word))
		return 0;
	upper = has_byte_between(digits, 'A', 'F');
	lower = has_byte_between(digits, 'a', 'f');
	if (!upper && !lower && is_placed_as_number(word))
		return 0;
	rc = id_translator_translate(out, filter->translator, &id, err);
	for (char *digit = out->text; upper && !lower && *digit; digit++)
		if (*digit >= 'a')
			*digit = (char)(*digit - 'a' + 'A');
	return rc;
}

/*
 * Moves @word to the next run that is long enough and starts before @limit. Without one,
 * @word->end is where the search is to go on once there is more text.
 */
static bool next_word(struct word *word, size_t limit, size_t min_digits)
{
	const uint8_t *text = word->text.data;

	while (word->end < limit) {
		/* A long enough run that starts before this byte covers it. */
		size_t probe = word->end + min_digits - 1, start = probe, end = probe + 1;

		if (probe >= word->text.size || !is_hex(text[probe])) {
			word->end = probe < word->text.size ? end : limit;
			continue;
		}
		while (start > word->end && is_hex(text[start - 1]))
			start--;
		if (start >= limit) {
			word->end = start;
			break;
		}
		while (end < word->text.size && is_hex(text[end]))
			end++;
		word->start = start;
		word->end = end;
		if (follows(word, "\\u"))
			word->start += UNICODE_ESCAPE_DIGITS;
		if (end >= word->start + min_digits)
			return true;
	}
	return false;
}

/* Passes on the window as far as @limit, or a little further. */
static int translate_up_to(struct text_filter *filter, size_t limit, struct vcs_error *err)
{
	struct word word = { .text = buffer_span(&filter->window), .end = filter->done };
	struct buffer *output = &filter->output;
	struct oid_hex hex;
	int rc = 0;

	if (limit <= filter->done)
		return 0;
	buffer_clear(output);
	while (!rc && next_word(&word, limit, filter->min_digits)) {
		rc = translate_word(&hex, filter, &word, err);
		if (rc || !hex.text[0])
			continue;
		buffer_append(output, word.text.data + filter->done, word.start - filter->done);
		buffer_append_string(output, hex.text);
		filter->done = word.end;
	}
	buffer_append(output, word.text.data + filter->done, word.end - filter->done);
	filter->done = word.end;
	if (!rc)
		rc = buffer_check(output, err);
	return rc ? rc : filter->sink(filter->context, buffer_span(output), err);
}

int text_filter_feed(struct text_filter *filter, struct span bytes, struct vcs_error *err)
{
	struct buffer *window = &filter->window;
	size_t limit;
	int rc;

	if (filter->done > CONTEXT_SIZE) {
		window->size -= filter->done - CONTEXT_SIZE;
		memmove(window->data, window->data + filter->done - CONTEXT_SIZE, window->size);
		filter->done = CONTEXT_SIZE;
	}
	buffer_append_span(window, bytes);
	rc = buffer_check(window, err);
	limit = window->size;
	while (limit && window->size - limit < CONTEXT_SIZE && window->data[limit - 1] != '\n')
		limit--;
	return rc ? rc : translate_up_to(filter, limit, err);
}

int text_filter_finish(struct text_filter *filter, struct vcs_error *err)
{
	int rc = translate_up_to(filter, filter->window.size, err);

	buffer_clear(&filter->window);
	filter->done = 0;
	return rc;
}

void text_filter_release(struct text_filter *filter)
{
	buffer_release(&filter->window);
	buffer_release(&filter->output);
}
