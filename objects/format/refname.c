#include "objects/format/refname.h"

static bool ends_with(struct span text, const char *suffix)
{
	return text.size >= strlen(suffix) && cursor_skip(&text, text.size - strlen(suffix)) &&
	       span_is(text, suffix);
}

static bool component_is_valid(struct span in)
{
	if (!in.size || in.data[0] == '.' || ends_with(in, ".lock"))
		return false;
	for (; in.size; cursor_skip(&in, 1))
		if (in.data[0] <= ' ' || strchr("~^:?*[\\\x7f", in.data[0]) ||
		    span_starts_with(in, "..") || span_starts_with(in, "@{"))
			return false;
	return true;
}

bool refname_components_are_valid(struct span path)
{
	struct span component;

	while (cursor_take_until(&component, &path, '/'))
		if (!component_is_valid(component))
			return false;
	return component_is_valid(path) && !ends_with(path, ".");
}
