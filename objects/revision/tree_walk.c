#include "objects/revision/tree_walk.h"

#include <stdlib.h>

int tree_walk_enter(struct tree_walk *walk, struct vcs_oid id, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(walk->levels, walk->level_capacity, walk->depth + 1, err);
	enum vcs_object_type type;
	struct tree_level *level;

	if (rc)
		return rc;
	if (walk->depth)
		buffer_append_byte(&walk->path, '/');
	if (walk->depth == walk->level_count)
		walk->levels[walk->level_count++] = (struct tree_level){ 0 };
	level = &walk->levels[walk->depth++];
	*level = (struct tree_level){ id, level->body, .path_size = walk->path.size };
	rc = odb_read(&level->body, &type, walk->reader, &id, err);
	level->rest = buffer_span(&level->body);
	if (!rc && type != VCS_OBJECT_TREE)
		return error_set(err, VCS_ECORRUPT, "%s is a %s, not a tree; run `vcs fsck`",
				 oid_hex(&id, odb_hash(walk->reader->odb)).text,
				 object_type_name(type));
	return rc;
}

int tree_walk_next(struct tree_walk *walk, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(walk->reader->odb);
	struct tree_level *level;

	while (walk->depth && !tree_walk_level(walk)->rest.size)
		walk->depth--;
	if (!walk->depth)
		return 0;
	level = tree_walk_level(walk);
	walk->previous = level->entry;
	if (!cursor_take_tree_entry(&level->entry, &level->rest, hash->digest_size))
		return error_set(err, VCS_ECORRUPT, "tree %s is malformed; run `vcs fsck`",
				 oid_hex(&level->id, hash).text);
	walk->entry = level->entry;
	walk->id = oid_from_raw(walk->entry.id, hash);
	walk->path.size = level->path_size;
	buffer_append_span(&walk->path, walk->entry.name);
	return buffer_check(&walk->path, err);
}

void tree_walk_release(struct tree_walk *walk)
{
	while (walk->level_count)
		buffer_release(&walk->levels[--walk->level_count].body);
	free(walk->levels);
	buffer_release(&walk->path);
}
