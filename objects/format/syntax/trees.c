#include <stdlib.h>

#include "lib/buffer.h"
#include "objects/format/syntax/reserved.h"
#include "objects/format/syntax/syntax.h"

#define MAX_NAME_SIZE 4096
/* Written by the first versions of git. */
#define MODE_GROUP_WRITABLE 0100664

static uint64_t problem_if(bool condition, enum syntax_problem problem)
{
	return condition ? SYNTAX_BIT(problem) : 0;
}

static bool mode_is_known(uint32_t mode, bool strict)
{
	return mode == MODE_FILE || mode == MODE_EXECUTABLE || mode == MODE_TREE ||
	       mode == MODE_SYMLINK || mode == MODE_GITLINK ||
	       (mode == MODE_GROUP_WRITABLE && !strict);
}

uint64_t syntax_check_entry(const struct tree_entry *entry, const struct vcs_hash *hash,
			    bool strict)
{
	static const struct vcs_oid zero;
	struct span name = entry->name;
	unsigned reserved = reserved_names(name);
	unsigned linked = (entry->mode & MODE_TYPE_MASK) == MODE_SYMLINK ? reserved : 0;

	return problem_if(!entry->id[0] && !memcmp(entry->id, &zero, hash->digest_size),
			  SYNTAX_NULL_ID) |
	       problem_if(memchr(name.data, '/', name.size), SYNTAX_FULL_PATHNAME) |
	       problem_if(name.size > MAX_NAME_SIZE, SYNTAX_LARGE_PATHNAME) |
	       problem_if(span_is(name, "."), SYNTAX_HAS_DOT) |
	       problem_if(span_is(name, ".."), SYNTAX_HAS_DOTDOT) |
	       problem_if(reserved & RESERVED_GIT, SYNTAX_HAS_DOTGIT) |
	       problem_if(entry->mode_text.data[0] == '0', SYNTAX_ZERO_PADDED_MODE) |
	       problem_if(!mode_is_known(entry->mode, strict), SYNTAX_BAD_MODE) |
	       problem_if(linked & RESERVED_GITMODULES, SYNTAX_GITMODULES_SYMLINK) |
	       problem_if(linked & RESERVED_GITATTRIBUTES, SYNTAX_GITATTRIBUTES_SYMLINK) |
	       problem_if(linked & RESERVED_GITIGNORE, SYNTAX_GITIGNORE_SYMLINK) |
	       problem_if(linked & RESERVED_MAILMAP, SYNTAX_MAILMAP_SYMLINK);
}

/*
 * A directory sorts as if its name ended in a slash, so other names may lie between a file and a
 * directory of the same name: "a", "a.c", "a/". All of those start with the file's name.
 */
bool syntax_neighbours_are_plain(const struct tree_entry *first, const struct tree_entry *second)
{
	size_t shared = MIN_OF(first->name.size, second->name.size);
	int order = memcmp(first->name.data, second->name.data, shared);

	if (order)
		return order < 0;
	if (shared < second->name.size)
		return second->name.data[shared] > '/';
	return shared < first->name.size && tree_entry_compare(first, second) < 0;
}

/* The names so far that the latest one starts with, shortest first. */
struct prefix_stack {
	struct span *names;
	size_t count;
	size_t capacity;
};

static int check_unique(uint64_t *problems, struct prefix_stack *stack, struct span name,
			struct vcs_error *err)
{
	int rc;

	for (; stack->count; stack->count--) {
		struct span top = stack->names[stack->count - 1];

		if (top.size <= name.size && !memcmp(top.data, name.data, top.size)) {
			*problems |= problem_if(top.size == name.size, SYNTAX_DUPLICATE_ENTRIES);
			break;
		}
	}
	rc = ARRAY_RESERVE(stack->names, stack->capacity, stack->count + 1, err);
	if (!rc)
		stack->names[stack->count++] = name;
	return rc;
}

static int check_tree(uint64_t *problems, struct span in, const struct vcs_hash *hash, bool strict,
		      struct vcs_error *err)
{
	struct prefix_stack stack = { 0 };
	struct tree_entry entry, previous = { 0 };
	int rc = 0;

	while (!rc && cursor_take_tree_entry(&entry, &in, hash->digest_size)) {
		*problems |= syntax_check_entry(&entry, hash, strict);
		if (previous.id && !span_equal(previous.name, entry.name) &&
		    tree_entry_compare(&previous, &entry) >= 0)
			*problems |= SYNTAX_BIT(SYNTAX_NOT_SORTED);
		rc = check_unique(problems, &stack, entry.name, err);
		previous = entry;
	}
	*problems |= problem_if(in.size, SYNTAX_BAD_TREE);
	free(stack.names);
	return rc;
}

int syntax_check(uint64_t *problems, enum vcs_object_type type, struct span body,
		 const struct vcs_hash *hash, bool strict, struct vcs_error *err)
{
	*problems = 0;
	if (type == VCS_OBJECT_COMMIT)
		*problems = syntax_check_commit(body, hash);
	if (type == VCS_OBJECT_TAG)
		*problems = syntax_check_tag(body, hash);
	return type == VCS_OBJECT_TREE ? check_tree(problems, body, hash, strict, err) : 0;
}
