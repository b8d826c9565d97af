#ifndef OBJECTS_REVISION_NOTES_NOTES_TREE_H
#define OBJECTS_REVISION_NOTES_NOTES_TREE_H

/*
 * A notes commit's tree as a flat list. A note's path is the id of its object, of which any number
 * of leading digit pairs may be directories: the fan-out. Other files may lie among the notes.
 */

#include "objects/format/fields.h"
#include "objects/store/new_objects.h"
#include "objects/store/odb.h"

#define NOTES_PREFIX "refs/notes/"

/* Anything but a fan-out directory. */
struct notes_entry {
	char *path;    /* without the slashes of the fan-out */
	uint8_t depth; /* how many fan-out directories it lies in */
	bool floating; /* a note whose @depth is only a wish; see notes_tree_write() */
	uint32_t mode;
	struct vcs_oid id;
};

/* The first one and two bytes of some ids; zero-initialise. */
struct notes_filter {
	bool first[1 << 8];
	bool first_two[1 << 16];
};

static inline void notes_filter_add(struct notes_filter *filter, const struct vcs_oid *id)
{
	filter->first[id->bytes[0]] = filter->first_two[load_be16(id->bytes)] = true;
}

/* Owns its entries; zero-initialise. */
struct notes_tree {
	const struct notes_filter *filter; /* if set, reading may skip notes on other objects */
	struct notes_entry *entries;
	size_t count;
	size_t capacity;
	struct oid_set directories; /* the trees that it was read from */
};

/* Zero-initialise. */
struct notes_commit {
	struct buffer body;
	struct commit_fields fields;
};

/* VCS_EINVALID if @id is another kind of object. */
MUST_CHECK int notes_commit_read(struct notes_commit *out, struct odb_reader *reader,
				 const struct vcs_oid *id, struct vcs_error *err);
void notes_commit_release(struct notes_commit *commit);

/* Fills the empty @out, shallowest entries first. */
MUST_CHECK int notes_tree_read(struct notes_tree *out, struct odb_reader *reader,
			       const struct vcs_oid *root, struct vcs_error *err);
/* Takes @entry.path over, also on failure. NULL is a failed allocation. */
MUST_CHECK int notes_tree_add(struct notes_tree *tree, struct notes_entry entry,
			      struct vcs_error *err);
/*
 * Adds its trees to @objects. A floating note whose place is taken goes to the least depth that is
 * free, where git finds it just as well. Afterwards @tree is only fit to be released.
 */
MUST_CHECK int notes_tree_write(struct vcs_oid *root, struct new_objects *objects,
				struct notes_tree *tree, struct vcs_error *err);
void notes_tree_release(struct notes_tree *tree);

/* Whether git, working with ids of @hash, takes @entry for a note, and on what. */
bool notes_entry_target(struct vcs_oid *out, const struct notes_entry *entry,
			const struct vcs_hash *hash);

#endif
