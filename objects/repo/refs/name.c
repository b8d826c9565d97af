#include "objects/repo/refs/name.h"

#include "lib/text.h"

static bool component_is_valid(struct span component)
{
	struct span tail = component;
	uint8_t previous = '.'; /* so that a leading dot counts as a second one */

	for (size_t i = 0; i < component.size; i++) {
		uint8_t c = component.data[i];

		if (c <= ' ' || c == 0x7f || c == '~' || c == '^' || c == ':' || c == '?' ||
		    c == '*' || c == '[' || c == '\\' || (c == '.' && previous == '.') ||
		    (c == '{' && previous == '@'))
			return false;
		previous = c;
	}
	cursor_skip(&tail, tail.size - MIN_OF(tail.size, strlen(".lock")));
	return component.size && !span_is(tail, ".lock");
}

bool refname_is_valid(struct span name)
{
	struct span component;

	if (span_is(name, "@"))
		return false;
	while (cursor_take_until(&component, &name, '/'))
		if (!component_is_valid(component))
			return false;
	return component_is_valid(name) && name.data[name.size - 1] != '.';
}

bool refname_is_root(const char *name)
{
	return *name && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-")];
}

bool refname_is_per_worktree(const char *name)
{
	return refname_is_root(name) || string_starts_with(name, "refs/bisect/") ||
	       string_starts_with(name, "refs/worktree/") ||
	       string_starts_with(name, "refs/rewritten/");
}

bool refname_is_storable(const char *name)
{
	return refname_is_root(name) ||
	       (string_starts_with(name, "refs/") && refname_is_valid(span_of_string(name)));
}

bool refname_split_worktree(struct span *dir, const char **ref, const char *name)
{
	struct span rest = span_of_string(name), id;

	if (cursor_skip_prefix(&rest, "main-worktree/"))
		*dir = span_of(name, 0);
	else if (cursor_skip_prefix(&rest, "worktrees/") && cursor_take_until(&id, &rest, '/'))
		*dir = span_of(name, strlen(name) - rest.size);
	else
		return false;
	*ref = (const char *)rest.data;
	return refname_is_per_worktree(*ref);
}
