#include "objects/bridge/export/filter.h"

#include <stdlib.h>

#include "lib/ascii.h"

#define MAX_FILTER_SIZE 4096
#define SERVED "use blob:none, blob:limit=SIZE, tree:DEPTH, object:type=TYPE or combine:"

static bool parse_size(uint64_t *out, struct span text)
{
	static const char units[] = { 'k', 'm', 'g' };
	const char *unit;

	if (!cursor_take_decimal(out, &text) || text.size > 1)
		return false;
	if (!text.size)
		return true;
	unit = memchr(units, ascii_to_lower(text.data[0]), sizeof(units));
	return unit && !__builtin_mul_overflow(*out, (uint64_t)1 << 10 * (unit - units + 1), out);
}

static bool lower_limit(uint64_t *limit, struct span text)
{
	uint64_t value;

	if (!parse_size(&value, text))
		return false;
	*limit = MIN_OF(*limit, value);
	return true;
}

static bool narrow(struct object_filter *filter, struct span text)
{
	enum vcs_object_type type;

	if (span_is(text, "blob:none")) {
		filter->types &= ~(1u << VCS_OBJECT_BLOB);
		return true;
	}
	if (cursor_skip_prefix(&text, "blob:limit="))
		return lower_limit(&filter->blob_limit, text);
	if (cursor_skip_prefix(&text, "tree:"))
		return lower_limit(&filter->depth_limit, text);
	if (!cursor_skip_prefix(&text, "object:type="))
		return false;
	type = object_type_parse(text);
	filter->types &= 1u << type;
	return type != VCS_OBJECT_NONE;
}

/* Adds the parts of a combination to @pending, with their %XX decoded. */
static int split_combination(struct string_list *pending, struct span parts, struct vcs_error *err)
{
	char part[MAX_FILTER_SIZE];
	size_t size = 0;
	uint8_t byte;
	int rc = 0;

	while (!rc && (parts.size || size)) {
		if (!cursor_take_byte(&byte, &parts) || byte == '+') {
			if (size)
				rc = string_list_adopt(pending,
						       string_from_span(span_of(part, size)), err);
			size = 0;
			continue;
		}
		if (byte == '%' && parts.size >= 2 && !span_starts_with(parts, "00") &&
		    hex_decode(&byte, parts.data, 1))
			cursor_skip(&parts, 2);
		part[size++] = (char)byte;
	}
	return rc;
}

static int parse_part(struct object_filter *filter, struct string_list *pending, struct span text,
		      struct vcs_error *err)
{
	struct span parts = text;

	if (cursor_skip_prefix(&parts, "combine:") && parts.size)
		return split_combination(pending, parts, err);
	if (span_starts_with(text, "sparse:"))
		return error_set(err, VCS_EUNSUPPORTED, "sparse filters are not served; " SERVED);
	if (!narrow(filter, text))
		return error_set(err, VCS_EINVALID, "invalid filter-spec '%.*s'; " SERVED,
				 (int)MIN_OF(text.size, 100), (const char *)text.data);
	return 0;
}

int object_filter_parse(struct object_filter **out, struct span text, struct vcs_error *err)
{
	struct object_filter filter = OBJECT_FILTER_NONE;
	struct string_list pending = { 0 };
	int rc;

	*out = NULL;
	if (text.size > MAX_FILTER_SIZE)
		return error_set(err, VCS_ELIMIT, "the filter-spec is over %d bytes long",
				 MAX_FILTER_SIZE);
	rc = parse_part(&filter, &pending, text, err);
	for (size_t i = 0; !rc && i < pending.count; i++)
		rc = parse_part(&filter, &pending, span_of_string(pending.items[i]), err);
	string_list_release(&pending);
	if (rc)
		return rc;
	*out = malloc(sizeof(**out));
	if (!*out)
		return error_no_memory(err);
	**out = filter;
	return 0;
}

void object_filter_free(struct object_filter *filter)
{
	free(filter);
}
