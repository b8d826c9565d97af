#ifndef OBJECTS_FORMAT_TREE_H
#define OBJECTS_FORMAT_TREE_H

#include "objects/format/object.h"

#define MODE_TYPE_MASK 0170000
#define MODE_TREE 0040000
#define MODE_FILE 0100644
#define MODE_EXECUTABLE 0100755
#define MODE_SYMLINK 0120000
#define MODE_GITLINK 0160000

struct tree_entry {
	struct span mode_text; /* as written, perhaps zero-padded */
	uint32_t mode;
	struct span name;
	const uint8_t *id;
};

/* The number of octal digits that open @in. Like git, it lets their value wrap around. */
static inline size_t tree_mode_scan(uint32_t *mode, struct span in)
{
	size_t digits = 0;

	if (span_starts_with(in, "100644 ")) {
		*mode = MODE_FILE;
		return strlen("100644");
	}
	for (*mode = 0; digits < in.size && (in.data[digits] & ~7) == '0'; digits++)
		*mode = *mode << 3 | (in.data[digits] & 7);
	return digits;
}

/* False at the end of the tree, and at a malformed entry, where @in is not left empty. */
static inline bool cursor_take_tree_entry(struct tree_entry *out, struct span *in, size_t id_size)
{
	struct span rest = *in, id;
	size_t digits = tree_mode_scan(&out->mode, rest);

	if (!digits || !cursor_take(&out->mode_text, &rest, digits) ||
	    !cursor_skip_prefix(&rest, " ") || !cursor_take_until(&out->name, &rest, '\0') ||
	    !out->name.size || !cursor_take(&id, &rest, id_size))
		return false;
	out->id = id.data;
	*in = rest;
	return true;
}

/* What an entry of this mode names, as git sees it; a commit for a gitlink. */
static inline enum vcs_object_type tree_mode_type(uint32_t mode)
{
	switch (mode & MODE_TYPE_MASK) {
	case MODE_FILE &MODE_TYPE_MASK:
	case MODE_SYMLINK:
		return VCS_OBJECT_BLOB;
	case MODE_TREE:
		return VCS_OBJECT_TREE;
	default:
		return VCS_OBJECT_COMMIT;
	}
}

/* The byte at @index of the name as it sorts: a directory's ends in a slash. */
static inline int tree_entry_sort_byte(const struct tree_entry *entry, size_t index)
{
	if (index < entry->name.size)
		return entry->name.data[index];
	return tree_mode_type(entry->mode) == VCS_OBJECT_TREE ? '/' : 0;
}

/* The order of entries in a tree. */
static inline int tree_entry_compare(const struct tree_entry *a, const struct tree_entry *b)
{
	size_t shared = MIN_OF(a->name.size, b->name.size);
	int order = memcmp(a->name.data, b->name.data, shared);

	return order ? order : tree_entry_sort_byte(a, shared) - tree_entry_sort_byte(b, shared);
}

#endif
