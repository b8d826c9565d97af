#include "objects/repo/refs/name.h"

#include "lib/text.h"
#include "objects/format/refname.h"

bool refname_is_valid(struct span name)
{
	return !span_is(name, "@") && refname_components_are_valid(name);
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

bool refname_is_pseudoref(const char *name)
{
	return !strcmp(name, "FETCH_HEAD") || !strcmp(name, "MERGE_HEAD");
}
