#include "cli/bench/selection.h"

#include <stdlib.h>

#include "cli/support/algorithm.h"
#include "cli/support/values.h"

#define MAX_SECONDS 3600

static bool is_selected(const struct string_list *names, const struct vcs_hash *algorithm)
{
	for (size_t i = 0; i < names->count; i++)
		if (hash_by_name(names->items[i]) == algorithm)
			return true;
	return !names->count;
}

const struct vcs_hash *selected_algorithm(const struct string_list *names, size_t index)
{
	const struct vcs_hash *algorithm;

	for (size_t i = 0; (algorithm = hash_at(i)); i++)
		if (is_selected(names, algorithm) && !index--)
			break;
	return algorithm;
}

bool names_secure_algorithm(const char *name)
{
	const struct vcs_hash *algorithm = hash_by_name(name);

	return algorithm && algorithm_is_secure(algorithm);
}

static int add_size(struct sizes *sizes, const char *text, struct vcs_error *err)
{
	uint64_t size;
	size_t at = 0;
	int rc = parse_size(&size, text, err);

	if (rc)
		return rc;
	if (!size || size > SELECTION_MAX_SIZE)
		return usage_error(err, "--sizes takes sizes from 1 to %zuM, not '%s'",
				   SELECTION_MAX_SIZE / MIB, text);
	while (at < sizes->count && sizes->items[at] < size)
		at++;
	if (at < sizes->count && sizes->items[at] == size)
		return 0;
	if (sizes->count == SELECTION_MAX_SIZES)
		return usage_error(err, "--sizes takes at most %d sizes", SELECTION_MAX_SIZES);
	for (size_t i = sizes->count++; i > at; i--)
		sizes->items[i] = sizes->items[i - 1];
	sizes->items[at] = size;
	return 0;
}

int parse_sizes(struct sizes *out, const char *text, struct vcs_error *err)
{
	char *copy = strdup(text);
	char *rest = copy;
	int rc = copy ? 0 : error_no_memory(err);

	out->count = 0;
	while (!rc && rest)
		rc = add_size(out, strsep(&rest, ","), err);
	free(copy);
	return rc;
}

int parse_seconds(double *out, const char *text, struct vcs_error *err)
{
	char *end;

	*out = strtod(text, &end);
	if (!*end && *out > 0 && *out <= MAX_SECONDS)
		return 0;
	return usage_error(err, "--seconds takes a number above 0 and up to %d, not '%s'",
			   MAX_SECONDS, text);
}
