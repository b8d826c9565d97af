/* The syntax of commits and tags. */

#include "objects/format/refname.h"
#include "objects/format/syntax/syntax.h"

#define ZONE_DIGITS 4

/* Nothing else is worth reporting about headers that do not end properly. */
static uint64_t check_header_end(struct span body)
{
	const uint8_t *nul = body.size ? memchr(body.data, '\0', body.size) : NULL;
	size_t text_size = nul ? (size_t)(nul - body.data) : body.size;

	if (!nul && text_size && body.data[text_size - 1] == '\n')
		return 0;
	if (text_size && memmem(body.data, text_size, "\n\n", 2))
		return 0;
	return SYNTAX_BIT(nul ? SYNTAX_NUL_IN_HEADER : SYNTAX_UNTERMINATED_HEADER);
}

static bool take_field(struct span *value, struct span *in, const char *prefix)
{
	return cursor_skip_prefix(in, prefix) && cursor_take_line(value, in);
}

/* Skips to just past the next angle bracket and returns it, or 0 if there is none. */
static uint8_t skip_past_bracket(struct span *in)
{
	uint8_t byte;

	while (cursor_take_byte(&byte, in))
		if (byte == '<' || byte == '>')
			return byte;
	return 0;
}

static bool is_zone(struct span in)
{
	uint64_t digits;

	return (cursor_skip_prefix(&in, "+") || cursor_skip_prefix(&in, "-")) &&
	       in.size == ZONE_DIGITS && cursor_take_decimal(&digits, &in) && !in.size;
}

static uint64_t check_date(struct span in)
{
	uint64_t time;

	if (!cursor_skip_prefix(&in, " "))
		return SYNTAX_BIT(SYNTAX_NO_SPACE_BEFORE_DATE);
	while (cursor_skip_prefix(&in, " ") || cursor_skip_prefix(&in, "\t"))
		continue;
	if (!in.size || in.data[0] < '0' || in.data[0] > '9')
		return SYNTAX_BIT(SYNTAX_BAD_DATE);
	if (in.data[0] == '0' && !span_starts_with(in, "0 "))
		return SYNTAX_BIT(SYNTAX_ZERO_PADDED_DATE);
	if (!cursor_take_decimal(&time, &in) || time > INT64_MAX)
		return SYNTAX_BIT(SYNTAX_DATE_OVERFLOW);
	if (!cursor_skip_prefix(&in, " "))
		return SYNTAX_BIT(SYNTAX_BAD_DATE);
	return is_zone(in) ? 0 : SYNTAX_BIT(SYNTAX_BAD_TIMEZONE);
}

static uint64_t check_identity(struct span identity)
{
	struct span in = identity;
	uint8_t bracket = skip_past_bracket(&in);
	size_t name_size;

	if (bracket != '<')
		return SYNTAX_BIT(bracket ? SYNTAX_BAD_NAME : SYNTAX_MISSING_EMAIL);
	name_size = identity.size - in.size - 1;
	if (!name_size)
		return SYNTAX_BIT(SYNTAX_MISSING_NAME);
	if (identity.data[name_size - 1] != ' ')
		return SYNTAX_BIT(SYNTAX_NO_SPACE_BEFORE_EMAIL);
	return skip_past_bracket(&in) == '>' ? check_date(in) : SYNTAX_BIT(SYNTAX_BAD_EMAIL);
}

static uint64_t check_id(struct span text, const struct vcs_hash *hash, enum syntax_problem problem)
{
	struct vcs_oid id;

	return oid_parse(&id, text, hash) ? 0 : SYNTAX_BIT(problem);
}

uint64_t syntax_check_commit(struct span body, const struct vcs_hash *hash)
{
	uint64_t problems = check_header_end(body);
	struct span in = body, value;
	size_t authors = 0;

	if (problems)
		return problems;
	if (!take_field(&value, &in, "tree "))
		return SYNTAX_BIT(SYNTAX_MISSING_TREE);
	problems = check_id(value, hash, SYNTAX_BAD_TREE_ID);
	while (take_field(&value, &in, "parent "))
		problems |= check_id(value, hash, SYNTAX_BAD_PARENT_ID);
	for (; take_field(&value, &in, "author "); authors++)
		problems |= check_identity(value);
	if (authors != 1)
		problems |= SYNTAX_BIT(authors ? SYNTAX_MULTIPLE_AUTHORS : SYNTAX_MISSING_AUTHOR);
	if (take_field(&value, &in, "committer "))
		problems |= check_identity(value);
	else
		problems |= SYNTAX_BIT(SYNTAX_MISSING_COMMITTER);
	if (memchr(body.data, '\0', body.size))
		problems |= SYNTAX_BIT(SYNTAX_NUL_IN_COMMIT);
	return problems;
}

uint64_t syntax_check_tag(struct span body, const struct vcs_hash *hash)
{
	uint64_t problems = check_header_end(body);
	struct span in = body, value;

	if (problems)
		return problems;
	if (!take_field(&value, &in, "object "))
		return SYNTAX_BIT(SYNTAX_MISSING_OBJECT);
	problems = check_id(value, hash, SYNTAX_BAD_OBJECT_ID);
	if (!take_field(&value, &in, "type "))
		return problems | SYNTAX_BIT(SYNTAX_MISSING_TYPE);
	if (object_type_parse(value) == VCS_OBJECT_NONE)
		problems |= SYNTAX_BIT(SYNTAX_BAD_TYPE);
	if (!take_field(&value, &in, "tag "))
		return problems | SYNTAX_BIT(SYNTAX_MISSING_TAG);
	if (!refname_components_are_valid(value))
		problems |= SYNTAX_BIT(SYNTAX_BAD_TAG_NAME);
	if (!take_field(&value, &in, "tagger "))
		return problems | SYNTAX_BIT(SYNTAX_MISSING_TAGGER);
	return problems | check_identity(value);
}
