#include "objects/revision/text_filter.h"

#include <stdlib.h>

/* More than is ever looked at on either side of a word's start. No rule looks past a newline. */
#define CONTEXT_SIZE 128

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
#define UNICODE_ESCAPE_DIGITS 4
#define RGBA_DIGITS 8
#define RGB_DIGITS 6

/* Of two matches, at least one is not the object in question. */
#define ENOUGH_MATCHES 2

static const struct map_table *table_at(const struct text_filter *filter, size_t index)
{
	if (filter->only)
		return index ? NULL : filter->only;
	return map_set_at(filter->maps, index);
}

static bool is_full(const struct oid_prefix *id, const struct map_table *table, enum map_side side)
{
	return id->digits == 2 * map_table_hash(table, side)->digest_size;
}

/* The table that has @id, or NULL. A full id goes before one that merely starts the same. */
static const struct map_table *find(struct map_pair *out, const struct text_filter *filter,
				    const struct oid_prefix *id)
{
	const struct map_table *table;

	for (size_t i = 0; (table = table_at(filter, i)); i++)
		if (is_full(id, table, filter->from) &&
		    map_table_find(out, table, filter->from, &id->id))
			return table;
	for (size_t i = 0; (table = table_at(filter, i)); i++)
		if (!is_full(id, table, filter->from) &&
		    map_table_find_prefix(out, 1, table, filter->from, id))
			return table;
	return NULL;
}

static bool table_has_rival(const struct map_table *table, enum map_side side,
			    const struct oid_prefix *prefix, const struct vcs_oid *own)
{
	struct map_pair pairs[ENOUGH_MATCHES];
	size_t count = map_table_find_prefix(pairs, ENOUGH_MATCHES, table, side, prefix);

	return count > 1 || (count && !oid_equal(&pairs[0].own, own));
}

static int add_loose(void *list, const struct vcs_oid *id, struct vcs_error *err)
{
	return oid_list_add(list, id, err);
}

static int compare_ids(const void *a, const void *b)
{
	return oid_compare(a, b);
}

static int list_store(struct text_filter *filter, struct vcs_error *err)
{
	struct odb *odb = filter->repo->odb;
	struct oid_list *loose = &filter->loose;
	int rc = 0;

	filter->is_listed = true;
	/* Loose objects first, since a repack meanwhile moves them to a pack. */
	for (size_t store = 0; !rc && store < odb_store_count(odb); store++)
		rc = odb_each_loose(odb, store, add_loose, loose, err);
	if (loose->count)
		qsort(loose->ids, loose->count, sizeof(*loose->ids), compare_ids);
	return rc ? rc : odb_list_packs(&filter->packs, &filter->pack_count, odb, NULL, NULL, err);
}

static bool pack_has_rival(const struct pack *pack, const struct oid_prefix *prefix,
			   const struct vcs_oid *own)
{
	uint32_t at;

	pack_find(&at, pack, &prefix->id);
	if (at < pack->count && !memcmp(pack_id_at(pack, at), own->bytes, pack->hash->digest_size))
		at++;
	return at < pack->count && oid_prefix_matches(prefix, pack_id_at(pack, at), pack->hash);
}

static bool loose_has_rival(const struct text_filter *filter, const struct oid_prefix *prefix,
			    const struct vcs_oid *own)
{
	const struct oid_list *loose = &filter->loose;
	size_t at = 0;

	for (size_t end = loose->count; at < end;) {
		size_t middle = at + (end - at) / 2;

		if (oid_compare(&loose->ids[middle], &prefix->id) < 0)
			at = middle + 1;
		else
			end = middle;
	}
	while (at < loose->count && oid_equal(&loose->ids[at], own))
		at++;
	return at < loose->count &&
	       oid_prefix_matches(prefix, loose->ids[at].bytes, filter->repo->hash);
}

/* Whether @prefix also fits, under any of its ids, an object other than @own. */
static bool has_rival(const struct text_filter *filter, const struct oid_prefix *prefix,
		      const struct vcs_oid *own)
{
	const struct map_table *table;

	for (size_t i = 0; (table = table_at(filter, i)); i++)
		if (table_has_rival(table, MAP_OTHER, prefix, own) ||
		    table_has_rival(table, MAP_OWN, prefix, own))
			return true;
	for (size_t i = 0; i < filter->pack_count; i++)
		if (pack_has_rival(filter->packs[i].pack, prefix, own))
			return true;
	return loose_has_rival(filter, prefix, own);
}

static void abbreviate(struct oid_hex *hex, const struct text_filter *filter, size_t digits,
		       const struct vcs_oid *own)
{
	struct oid_prefix prefix;

	for (size_t full = strlen(hex->text); digits < full; digits++) {
		if (oid_prefix_parse(&prefix, span_of(hex->text, digits)) &&
		    !has_rival(filter, &prefix, own)) {
			hex->text[digits] = '\0';
			return;
		}
	}
}

/*
 * Leaves @out empty unless @id is recorded and can mean nothing else. An abbreviation stays as
 * long as it was, or grows until the same holds of the answer.
 */
static int translate_id(struct oid_hex *out, struct text_filter *filter,
			const struct oid_prefix *id, struct vcs_error *err)
{
	enum map_side to = filter->from == MAP_OWN ? MAP_OTHER : MAP_OWN;
	struct map_pair pair;
	const struct map_table *table = find(&pair, filter, id);
	bool abbreviated = table && !is_full(id, table, filter->from);
	int rc = abbreviated && filter->repo && !filter->is_listed ? list_store(filter, err) : 0;

	out->text[0] = '\0';
	if (rc || !table)
		return rc;
	if (abbreviated && has_rival(filter, id, &pair.own)) {
		filter->ambiguous++;
		return 0;
	}
	*out = oid_hex(map_pair_id(&pair, to), map_table_hash(table, to));
	if (abbreviated)
		abbreviate(out, filter, id->digits, &pair.own);
	return 0;
}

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

/* Without a branch, which would mispredict on every id. */
static inline bool is_hex(uint8_t byte)
{
	return ((uint8_t)(byte - '0') < 10) | ((uint8_t)((byte | 0x20) - 'a') < 6);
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

static struct span word_digits(const struct word *word)
{
	return span_of(word->text.data + word->start, word->end - word->start);
}

static bool may_be_id(const struct word *word)
{
	return stands_alone(word) && !is_in_uuid(word) && !is_colour(word) &&
	       (has_byte_between(word_digits(word), 'A', 'f') || !is_placed_as_number(word));
}

/* Leaves @out empty if @word is to stay. */
static int translate_word(struct oid_hex *out, struct text_filter *filter, const struct word *word,
			  struct vcs_error *err)
{
	struct span digits = word_digits(word);
	struct oid_prefix id;
	bool upper, lower;
	int rc;

	out->text[0] = '\0';
	if (!may_be_id(word) || !oid_prefix_parse(&id, digits))
		return 0;
	upper = has_byte_between(digits, 'A', 'F');
	lower = has_byte_between(digits, 'a', 'f');
	rc = translate_id(out, filter, &id, err);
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

int text_each_id(struct span text, size_t min_digits, chunk_sink *visit, void *context,
		 struct vcs_error *err)
{
	struct word word = { .text = text };
	int rc = 0;

	while (!rc && next_word(&word, text.size, min_digits))
		if (may_be_id(&word))
			rc = visit(context, word_digits(&word), err);
	return rc;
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
		filter->translated++;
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
	free(filter->packs);
	free(filter->loose.ids);
	buffer_release(&filter->window);
	buffer_release(&filter->output);
}
