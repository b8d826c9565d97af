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

/* False at the end of the tree, and at a malformed entry, where @in is not left empty. */
bool cursor_take_tree_entry(struct tree_entry *out, struct span *in, size_t id_size);

/* What an entry of this mode names, as git sees it; a commit for a gitlink. */
enum vcs_object_type tree_mode_type(uint32_t mode);

#endif
