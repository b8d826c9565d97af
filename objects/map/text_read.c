#include <inttypes.h>
#include <strings.h>

#include "lib/buffer.h"
#include "lib/file.h"
#include "lib/text.h"
#include "objects/map/text.h"

/* Lines of fields, however an editor, a shell or a spreadsheet has saved them. */

#define TEXT_MAX_FIELDS 6

struct text_line {
	size_t number; /* from 1 */
	bool comment;  /* it starts with "#"; the fields are those after it */
	bool holds_id; /* some field, even one past the limit, looks like all or part of an id */
	size_t count;  /* of fields, which stops at TEXT_MAX_FIELDS */
	struct span fields[TEXT_MAX_FIELDS];
};

/* A run of this many hexadecimal digits marks a line as data, however damaged, not as a title. */
#define ID_LIKE_DIGITS 7

/* Decodes UTF-16, and turns byte-order marks and unusual spaces into blanks. */
static int text_normalise(struct buffer *text, struct vcs_error *err)
{
	/* In UTF-8: the byte-order mark, the no-break space and the zero-width space. */
	static const char *const blanks[] = { "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b" };
	int rc = text_decode(text, err);

	for (size_t at = 0; at < text->size; at++)
		for (size_t i = 0; text->data[at] >= 0x80 && i < ARRAY_SIZE(blanks); i++)
			if (span_starts_with(span_of(text->data + at, text->size - at), blanks[i]))
				memset(text->data + at, ' ', strlen(blanks[i]));
	return rc;
}

static bool ends_line(uint8_t byte)
{
	return byte == '\n' || byte == '\r';
}

static bool separates(uint8_t byte)
{
	return byte == ' ' || byte == '\t' || byte == ',' || byte == ';' || byte == '|' ||
	       byte == '"' || byte == '\'';
}

static struct span take_field(struct span *in)
{
	struct span field = { 0 };
	size_t size = 0;

	while (size < in->size && !separates(in->data[size]) && !ends_line(in->data[size]) &&
	       in->data[size] != '#')
		size++;
	cursor_take(&field, in, size);
	return field;
}

static bool looks_like_id(struct span field)
{
	size_t run = 0;

	for (size_t at = 0; at < field.size && run < ID_LIKE_DIGITS; at++)
		run = hex_digit_value(field.data[at]) < 0 ? 0 : run + 1;
	return run == ID_LIKE_DIGITS;
}

/* Start with a zeroed @line. Quotes, separators and a comment at the end are dropped. */
static bool cursor_take_text_line(struct text_line *line, struct span *in)
{
	bool ignoring = false;

	if (!in->size)
		return false;
	*line = (struct text_line){ .number = line->number + 1 };
	while (in->size && !ends_line(in->data[0])) {
		struct span field = take_field(in);

		if (field.size) {
			line->holds_id |= !ignoring && looks_like_id(field);
			if (!ignoring && line->count < TEXT_MAX_FIELDS)
				line->fields[line->count++] = field;
		} else if (!cursor_skip_prefix(in, "#")) {
			cursor_skip(in, 1);
		} else if (line->count) {
			ignoring = true;
		} else {
			line->comment = true;
		}
	}
	if (!cursor_skip_prefix(in, "\r\n"))
		cursor_skip(in, 1);
	return true;
}

struct map_text_reader {
	const struct vcs_hash *own;
	const struct vcs_hash *other;
	const struct vcs_hash *old_hash;   /* as the latest "# vcs-map" line has it */
	const struct vcs_hash *first_hash; /* of the first column, where anything has told */
	bool in_pairs;			   /* past the place for titles and column headings */
	map_pair_visitor *visit;
	void *context;
};

static bool field_is(struct span field, const char *word)
{
	return field.size == strlen(word) &&
	       !strncasecmp((const char *)field.data, word, field.size);
}

static const struct vcs_hash *field_hash(struct span field)
{
	char name[64] = { 0 };
	const struct vcs_hash *hash;

	if (field.size >= sizeof(name))
		return NULL;
	memcpy(name, field.data, field.size);
	hash = hash_by_name(name);
	return hash && hash->flags & HASH_OBJECT_FORMAT ? hash : NULL;
}

static bool is_signature(const struct text_line *line)
{
	/* A comment that merely starts with the word has no version after it. */
	return line->comment && line->count >= 2 && field_is(line->fields[0], MAP_TEXT_TAG) &&
	       line->fields[1].data[0] >= '0' && line->fields[1].data[0] <= '9';
}

static int parse_signature(const struct vcs_hash **old_hash, const struct vcs_hash **new_hash,
			   const struct text_line *line, struct vcs_error *err)
{
	struct span digits = line->fields[1];
	uint64_t version = 0;
	bool numeric = cursor_take_decimal(&version, &digits) && !digits.size;

	if (numeric && version > MAP_TEXT_VERSION)
		return error_set(err, VCS_EUNSUPPORTED,
				 "this is " MAP_TEXT_TAG " version %" PRIu64
				 ", but this vcs reads only version %d; upgrade vcs",
				 version, MAP_TEXT_VERSION);
	if (!numeric || !version || line->count != 4)
		return error_set(err, VCS_EINVALID,
				 "expected \"# " MAP_TEXT_TAG " %d OLDALG NEWALG\"",
				 MAP_TEXT_VERSION);
	*old_hash = field_hash(line->fields[2]);
	*new_hash = field_hash(line->fields[3]);
	if (!*old_hash || !*new_hash)
		return error_set(err, VCS_EINVALID,
				 "the %s algorithm is no object format; `vcs hashes` lists them",
				 *old_hash ? "second" : "first");
	if (*old_hash == *new_hash)
		return error_set(err, VCS_EINVALID, "both algorithms are %s", (*old_hash)->name);
	return 0;
}

static int set_columns(struct map_text_reader *reader, const struct vcs_hash *first,
		       const struct vcs_hash *second, struct vcs_error *err)
{
	if ((first != reader->own || second != reader->other) &&
	    (first != reader->other || second != reader->own))
		return error_set(err, VCS_EINVALID,
				 "this map pairs %s with %s, but one of %s with %s is needed",
				 first->name, second->name, reader->other->name, reader->own->name);
	reader->first_hash = first;
	return 0;
}

/* Each one counts, so that exports may be joined with cat. */
static int read_signature(struct map_text_reader *reader, const struct text_line *line,
			  struct vcs_error *err)
{
	const struct vcs_hash *new_hash = NULL;
	int rc = parse_signature(&reader->old_hash, &new_hash, line, err);

	reader->in_pairs = false;
	return rc ? rc : set_columns(reader, reader->old_hash, new_hash, err);
}

/* The hash that a column heading such as "SHA-1" or "new_id" stands for, or NULL. */
static const struct vcs_hash *heading_hash(const struct map_text_reader *reader, struct span field)
{
	struct span start = span_of(field.data, MIN_OF(field.size, strlen("old")));

	if (reader->old_hash && field_is(start, "old"))
		return reader->old_hash;
	if (reader->old_hash && field_is(start, "new"))
		return reader->old_hash == reader->own ? reader->other : reader->own;
	return field_hash(field);
}

/* Headings move with their columns in a spreadsheet, so they outrank the first line. */
static int read_title(struct map_text_reader *reader, const struct text_line *line,
		      struct vcs_error *err)
{
	const struct vcs_hash *first = NULL;

	for (size_t i = 0; i < line->count; i++) {
		const struct vcs_hash *hash = heading_hash(reader, line->fields[i]);

		if (first && hash && hash != first)
			return set_columns(reader, first, hash, err);
		if (!i)
			first = hash;
	}
	return 0;
}

static int find_own_column(size_t *out, const struct map_text_reader *reader,
			   const struct text_line *line, struct vcs_error *err)
{
	if (reader->own->digest_size != reader->other->digest_size)
		*out = line->fields[0].size == 2 * reader->own->digest_size ? 0 : 1;
	else if (reader->first_hash)
		*out = reader->first_hash == reader->own ? 0 : 1;
	else
		return error_set(
			err, VCS_EINVALID,
			"%s and %s ids look alike; if the %s ids come first, start the file "
			"with \"# " MAP_TEXT_TAG " %d %s %s\"",
			reader->other->name, reader->own->name, reader->other->name,
			MAP_TEXT_VERSION, reader->other->name, reader->own->name);
	return 0;
}

static int parse_pair(struct map_pair *out, const struct map_text_reader *reader,
		      const struct text_line *line, struct vcs_error *err)
{
	size_t own_column = 0;
	int rc = find_own_column(&own_column, reader, line, err);

	if (rc)
		return rc;
	if (!oid_parse(&out->own, line->fields[own_column], reader->own) ||
	    !oid_parse(&out->other, line->fields[1 - own_column], reader->other))
		return error_set(err, VCS_EINVALID,
				 "expected a %s id of %zu hexadecimal digits and a %s id of %zu",
				 reader->other->name, 2 * reader->other->digest_size,
				 reader->own->name, 2 * reader->own->digest_size);
	if (line->count > 3 || (line->count == 3 && !field_is(line->fields[2], MAP_TEXT_PADDED)))
		return error_set(err, VCS_EINVALID,
				 "only \"" MAP_TEXT_PADDED
				 "\" or a comment may follow the two ids");
	if (oid_is_zero(&out->own) != oid_is_zero(&out->other))
		return error_set(err, VCS_EINVALID,
				 "the all-zero id names no object; remove this line");
	out->flags = MAP_ABSENT | (line->count == 3 ? MAP_PADDED : 0);
	return 0;
}

static int read_line(struct map_text_reader *reader, const struct text_line *line,
		     struct vcs_error *err)
{
	struct map_pair pair;
	int rc;

	if (is_signature(line))
		return read_signature(reader, line, err);
	if (line->comment || !line->count)
		return 0;
	if (!reader->in_pairs && !line->holds_id)
		return read_title(reader, line, err);
	reader->in_pairs = true;
	rc = parse_pair(&pair, reader, line, err);
	return rc || oid_is_zero(&pair.own) ? rc : reader->visit(reader->context, &pair, err);
}

static const char *name_of(const struct map_text *text)
{
	return strcmp(text->path, "-") != 0 ? text->path : "standard input";
}

static int blame(const struct map_text *text, size_t line, int rc, struct vcs_error *err)
{
	return rc ? error_wrap(err, rc, "%s, line %zu", name_of(text), line) : 0;
}

int map_text_each(const struct map_text *text, const struct vcs_hash *own,
		  const struct vcs_hash *other, map_pair_visitor *visit, void *context,
		  struct vcs_error *err)
{
	struct map_text_reader reader = {
		.own = own, .other = other, .visit = visit, .context = context
	};
	struct span in = buffer_span(&text->contents);
	struct text_line line = { 0 };
	int rc = 0;

	while (!rc && cursor_take_text_line(&line, &in))
		rc = read_line(&reader, &line, err);
	/* An empty file is what a failed export leaves; an empty table still has a first line. */
	if (!rc && !reader.first_hash && !reader.in_pairs)
		return error_set(
			err, VCS_EINVALID,
			"%s holds no pairs of ids; it should be what `vcs map export` prints",
			name_of(text));
	return blame(text, line.number, rc, err);
}

int map_text_load(struct map_text *text, const char *path, struct vcs_error *err)
{
	struct text_line line = { 0 };
	struct span in;
	int rc = file_read_input(&text->contents, path, err);

	text->path = path;
	text->old_hash = text->new_hash = NULL;
	if (!rc)
		rc = text_normalise(&text->contents, err);
	if (rc)
		return rc;
	in = buffer_span(&text->contents);
	while (cursor_take_text_line(&line, &in) && (line.comment || !line.holds_id))
		if (is_signature(&line))
			return blame(text, line.number,
				     parse_signature(&text->old_hash, &text->new_hash, &line, err),
				     err);
	return 0;
}

void map_text_release(struct map_text *text)
{
	buffer_release(&text->contents);
	*text = (struct map_text){ 0 };
}

int map_text_read(const char *path, const struct vcs_hash *own, const struct vcs_hash *other,
		  map_pair_visitor *visit, void *context, struct vcs_error *err)
{
	struct map_text text = { 0 };
	int rc = map_text_load(&text, path, err);

	if (!rc)
		rc = map_text_each(&text, own, other, visit, context, err);
	map_text_release(&text);
	return rc;
}
