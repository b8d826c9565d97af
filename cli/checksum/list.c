#include "cli/checksum/list.h"

#include <ctype.h>

#include "lib/text.h"

/* b2sum's tag: alone it means 512 bits, and any other length follows it. */
#define B2SUM_TAG "BLAKE2b"
#define B2SUM_SIZE 64
#define MAX_TAG_SIZE 32

static const char special[] = "\\\n\r", escapes[] = "\\nr";

static void append_escaped(struct buffer *out, const char *name, bool escape)
{
	for (; *name; name++) {
		const char *found = escape ? strchr(special, *name) : NULL;

		if (found)
			buffer_append_byte(out, '\\');
		buffer_append(out, found ? &escapes[found - special] : name, 1);
	}
}

static void append_tag(struct buffer *out, const struct checksum *sum)
{
	const char *name = sum->algorithm->name;
	size_t usual_size = sum->algorithm->digest_size;

	if (!strcmp(name, "blake2b") || !strcmp(name, "blake2b-512")) {
		buffer_append_string(out, B2SUM_TAG);
		usual_size = B2SUM_SIZE;
	} else {
		for (; *name; name++)
			buffer_append_byte(out, (uint8_t)toupper((unsigned char)*name));
	}
	if (sum->size != usual_size)
		buffer_printf(out, "-%zu", 8 * sum->size);
}

void list_append_line(struct buffer *out, const struct list_style *style,
		      const struct checksum *sum, const char *name)
{
	bool escape = !style->zero && strpbrk(name, special);
	char hex[2 * HASH_MAX_DIGEST_SIZE];

	hex_encode(hex, sum->digest, sum->size);
	if (escape)
		buffer_append_byte(out, '\\');
	if (style->tag) {
		append_tag(out, sum);
		buffer_append_string(out, " (");
		append_escaped(out, name, escape);
		buffer_append_string(out, ") = ");
		buffer_append(out, hex, 2 * sum->size);
	} else {
		buffer_append(out, hex, 2 * sum->size);
		buffer_append_string(out, style->binary ? " *" : "  ");
		append_escaped(out, name, escape);
	}
	buffer_append_byte(out, style->zero ? '\0' : '\n');
}

void list_append_verdict(struct buffer *out, const char *name, const char *verdict)
{
	bool escape = strchr(name, '\n');

	if (escape)
		buffer_append_byte(out, '\\');
	append_escaped(out, name, escape);
	buffer_printf(out, ": %s\n", verdict);
}

static bool is_blank(int c)
{
	return c == ' ' || c == '\t';
}

static bool is_tag_character(int c)
{
	return isalnum(c) || c == '-' || c == '/' || c == '_';
}

static bool is_hex_digit(int c)
{
	return isxdigit(c);
}

static struct span take_while(struct span *in, bool (*accepts)(int))
{
	struct span taken = { 0 };
	size_t size = 0;

	while (size < in->size && accepts(in->data[size]))
		size++;
	cursor_take(&taken, in, size);
	return taken;
}

static bool contains(struct span text, uint8_t byte)
{
	return text.size && memchr(text.data, byte, text.size);
}

static const char *parse_digest(struct checksum *sum, struct span hex)
{
	sum->size = hex.size / 2;
	if (!hex.size || hex.size % 2 ||
	    (sum->size != sum->algorithm->digest_size &&
	     sum->size > sum->algorithm->limits.max_digest_size))
		return "the digest has the wrong length for the algorithm (see --hash)";
	return hex_decode(sum->digest, hex.data, sum->size) ? NULL :
							      "the digest is not hexadecimal";
}

/* @tag is "NAME" or "NAME-BITS"; *@bits stays 0 unless it chooses among lengths. */
static const struct vcs_hash *parse_tag(uint64_t *bits, struct span tag)
{
	char name[MAX_TAG_SIZE + 1] = { 0 };
	const struct vcs_hash *whole, *stem;
	struct span suffix;
	char *dash;

	if (tag.size > MAX_TAG_SIZE)
		return NULL;
	if (span_is(tag, "SHA2-256")) /* from `openssl dgst` */
		return hash_sha256();
	memcpy(name, tag.data, tag.size);
	whole = hash_by_name(name);
	dash = strrchr(name, '-');
	if (!dash)
		return whole;
	*dash = '\0';
	stem = hash_by_name(name);
	if (!stem || !stem->limits.max_digest_size)
		return whole;
	suffix = span_of_string(dash + 1);
	return cursor_take_decimal(bits, &suffix) && *bits && !suffix.size ? stem : NULL;
}

/* @in follows the opening parenthesis. The name runs to the last closing one. */
static const char *parse_tagged(struct list_line *out, struct span tag, struct span in)
{
	size_t end = in.size;
	const char *problem;
	uint64_t bits = 0;
	struct span hex;

	while (end && in.data[end - 1] != ')')
		end--;
	if (!end)
		return "no ')' after the file name";
	out->name = span_of(in.data, end - 1);
	cursor_skip(&in, end);
	take_while(&in, is_blank);
	if (!cursor_skip_prefix(&in, "="))
		return "no '=' after the file name";
	take_while(&in, is_blank);
	hex = take_while(&in, is_hex_digit);
	take_while(&in, is_blank);
	if (in.size)
		return "the digest is not hexadecimal";
	out->sum.algorithm = parse_tag(&bits, tag);
	if (!out->sum.algorithm)
		return "the tag names no algorithm that 'vcs hashes' lists";
	problem = parse_digest(&out->sum, hex);
	if (!problem && bits && bits != 8 * out->sum.size)
		return "the digest does not have the length that its tag gives";
	return problem;
}

static const char *parse_untagged(struct list_line *out, struct span in)
{
	struct span hex = take_while(&in, is_hex_digit);
	uint8_t separator = ' ';

	cursor_take_byte(&separator, &in);
	if (!hex.size || !is_blank(separator))
		return "expected 'DIGEST  FILE' or 'ALGORITHM (FILE) = DIGEST'";
	/* The mark of text or binary mode, which BSD's `md5 -r` leaves out. */
	if (in.size > 1 && (in.data[0] == ' ' || in.data[0] == '*'))
		cursor_skip(&in, 1);
	out->name = in;
	return parse_digest(&out->sum, hex);
}

static const char *check_name(struct span name, bool escaped)
{
	struct span plain;
	uint8_t letter;

	if (!name.size)
		return "no file name";
	if (contains(name, '\0'))
		return "a NUL in the file name (a list made with -z is checked with -z)";
	while (escaped && cursor_take_until(&plain, &name, '\\')) {
		if (!cursor_take_byte(&letter, &name) || !strchr(escapes, letter))
			return "an unknown escape in the file name";
	}
	return NULL;
}

static const char *parse_line(struct list_line *out, struct span line)
{
	struct span rest, word;
	const char *problem;

	out->escaped = cursor_skip_prefix(&line, "\\");
	rest = line;
	word = take_while(&rest, is_tag_character);
	take_while(&rest, is_blank);
	/* No tag is all hexadecimal digits, so "DIGEST  (draft).txt" is not mistaken for one. */
	if (take_while(&(struct span){ word.data, word.size }, is_hex_digit).size < word.size &&
	    cursor_skip_prefix(&rest, "("))
		problem = parse_tagged(out, word, rest);
	else
		problem = parse_untagged(out, line);
	return problem ? problem : check_name(out->name, out->escaped);
}

static bool take_line(struct span *line, struct list_reader *reader)
{
	struct span *rest = &reader->rest;

	if (!rest->size)
		return false;
	if (!reader->line_number++ && !reader->zero)
		reader->terminator = contains(*rest, '\n') ? '\n' : '\r';
	if (!cursor_take_until(line, rest, reader->terminator))
		cursor_take(line, rest, rest->size);
	if (!reader->zero && line->size && line->data[line->size - 1] == '\r')
		line->size--;
	return true;
}

bool list_next(struct list_line *out, struct list_reader *reader)
{
	struct span line = { 0 };

	while (take_line(&line, reader)) {
		/* On any line, as lists are often joined with cat. */
		bool is_utf16 = text_check_mark(&line);

		take_while(&line, is_blank);
		if (!line.size || span_starts_with(line, "#"))
			continue;
		*out = (struct list_line){ .sum.algorithm = reader->algorithm };
		out->problem = is_utf16 ? "the list is in UTF-16; save it as UTF-8" :
					  parse_line(out, line);
		return true;
	}
	return false;
}

void list_append_name(struct buffer *out, const struct list_line *line)
{
	struct span name = line->name, plain;
	uint8_t letter;

	while (line->escaped && cursor_take_until(&plain, &name, '\\') &&
	       cursor_take_byte(&letter, &name)) {
		buffer_append_span(out, plain);
		buffer_append(out, &special[strchr(escapes, letter) - escapes], 1);
	}
	buffer_append_span(out, name);
}
