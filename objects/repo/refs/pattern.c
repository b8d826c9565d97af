#include "objects/repo/refs/pattern.h"

#include "lib/wildmatch.h"

bool ref_pattern_matches(const char *pattern, const char *name)
{
	if (string_starts_with(name, pattern) &&
	    (name[strlen(pattern)] == '/' || string_ends_with(pattern, "/")))
		return true;
	return wildmatch(pattern, name, 0);
}

static bool any_pattern_matches(const struct string_list *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (ref_pattern_matches(patterns->items[i], name))
			return true;
	return false;
}

bool ref_patterns_choose(const struct string_list *refs, const struct string_list *excludes,
			 const char *name)
{
	return (!refs->count || any_pattern_matches(refs, name)) &&
	       !any_pattern_matches(excludes, name);
}
