#include "cli/support/values.h"

#include <ctype.h>
#include <strings.h>

#include "cli/support/algorithm.h"
#include "lib/buffer.h"
#include "lib/parallel.h"
#include "objects/format/object.h"

static int unknown_algorithm(const char *text, unsigned needed_flags, struct vcs_error *err)
{
	const struct vcs_hash *meant = algorithm_guess(text, needed_flags);

	if (meant)
		return usage_error(err, "unknown algorithm '%s'; did you mean '%s'?", text,
				   meant->name);
	return usage_error(err, "unknown algorithm '%s'; 'vcs hashes' lists them", text);
}

int parse_algorithm(const struct vcs_hash **out, const char *text, struct vcs_error *err)
{
	*out = hash_by_name(text);
	return *out ? 0 : unknown_algorithm(text, 0, err);
}

int parse_object_format(const struct vcs_hash **out, const char *text, struct vcs_error *err)
{
	*out = hash_by_name(text);
	if (!*out)
		return unknown_algorithm(text, HASH_OBJECT_FORMAT, err);
	if (!((*out)->flags & HASH_OBJECT_FORMAT))
		return usage_error(
			err, "%s is for checksums only; 'vcs hashes' lists the object formats",
			(*out)->name);
	return 0;
}

int parse_object_type(enum vcs_object_type *out, const char *text, struct vcs_error *err)
{
	*out = object_type_parse(span_of_string(text));
	if (*out == VCS_OBJECT_NONE)
		return usage_error(err, "'%s' is not an object type: blob, tree, commit or tag",
				   text);
	return 0;
}

int parse_number(uint64_t *out, const char *text, struct vcs_error *err)
{
	struct span in = span_of_string(text);

	if (!cursor_take_decimal(out, &in) || in.size)
		return usage_error(err, "'%s' is not a whole number", text);
	return 0;
}

int parse_threads(unsigned *out, const char *text, struct vcs_error *err)
{
	uint64_t count;

	if (parse_number(&count, text, NULL) || count > PARALLEL_MAX_THREADS)
		return usage_error(
			err, "'%s' is not a number of threads: give 1 to %d, or 0 for every CPU",
			text, PARALLEL_MAX_THREADS);
	*out = (unsigned)count;
	return 0;
}

/* 0 for what is no unit. */
static uint64_t unit_size(const char *unit)
{
	static const char prefixes[] = "kmgt";
	const char *prefix;

	if (!*unit || !strcasecmp(unit, "b"))
		return 1;
	prefix = strchr(prefixes, tolower((unsigned char)*unit++));
	if (!prefix || (*unit && strcasecmp(unit, "b") != 0 && strcasecmp(unit, "ib") != 0))
		return 0;
	return (uint64_t)KIB << 10 * (prefix - prefixes);
}

int parse_size(uint64_t *out, const char *text, struct vcs_error *err)
{
	struct span in = span_of_string(text);
	uint64_t count = 0, unit = 0;

	if (cursor_take_decimal(&count, &in)) {
		cursor_skip_prefix(&in, " ");
		unit = unit_size((const char *)in.data);
	}
	if (!unit || __builtin_mul_overflow(count, unit, out))
		return usage_error(err, "'%s' is not a size such as 4096, 8k, 256M or 1GiB", text);
	return 0;
}

int parse_choice(int *out, const char *text, const char *const *choices, struct vcs_error *err)
{
	struct buffer known = { 0 };
	int rc;

	for (int i = 0; choices[i]; i++) {
		if (!strcmp(text, choices[i])) {
			*out = i;
			return 0;
		}
	}
	for (int i = 0; choices[i]; i++)
		buffer_printf(&known, "%s%s", i ? ", " : "", choices[i]);
	rc = usage_error(err, "'%s' is not one of: %s", text, buffer_string(&known));
	buffer_release(&known);
	return rc;
}
