#include "objects/revision/tree_entries.h"

#include "objects/revision/tree_walk.h"

/* A few small trees that name each other many times can stand for billions of paths. */
#define MAX_ENTRIES ((size_t)8 << 20)
#define MAX_BYTES ((uint64_t)1 << 30) /* of all paths and tree bodies */

struct flattener {
	struct index *out;
	struct tree_walk walk;
	size_t entries_seen;
	uint64_t bytes_seen;
};

static int enter(struct flattener *self, struct vcs_oid id, struct vcs_error *err)
{
	int rc = tree_walk_enter(&self->walk, id, err);

	if (!rc)
		self->bytes_seen += tree_walk_level(&self->walk)->body.size;
	return rc;
}

static int add_entry(struct index *out, const struct tree_walk *walk, struct vcs_error *err)
{
	struct index_entry entry = { .id = walk->id,
				     .mode = tree_mode_canonical(walk->entry.mode) };
	int rc = ARRAY_RESERVE(out->entries, out->capacity, out->count + 1, err);

	if (!rc)
		rc = index_keep_path(&entry.path, out, buffer_span(&walk->path), span_of(NULL, 0),
				     err);
	if (!rc)
		out->entries[out->count++] = entry;
	return rc;
}

static const char *fault_of(const struct tree_walk *walk, const struct index *index)
{
	const struct tree_entry *entry = &walk->entry;
	int order = walk->previous.name.size ? tree_entry_compare(&walk->previous, entry) : -1;

	if (memchr(entry->name.data, '/', entry->name.size))
		return "has a slash in its name";
	if (order >= 0)
		return order ? "is out of order" : "is there twice";
	/* A file sorts before a directory of its name, though not always just before. */
	if (tree_mode_type(entry->mode) == VCS_OBJECT_TREE &&
	    index_find(index, buffer_span(&walk->path)))
		return "is both a file and a directory";
	return NULL;
}

static int take_entry(struct flattener *self, struct vcs_error *err)
{
	const struct vcs_hash *hash = self->out->hash;
	struct tree_walk *walk = &self->walk;
	const char *fault = fault_of(walk, self->out);

	self->bytes_seen += walk->path.size;
	if (++self->entries_seen > MAX_ENTRIES || self->bytes_seen > MAX_BYTES)
		return error_set(err, VCS_EUNSUPPORTED,
				 "tree %s expands to more than %zu entries or 1 GiB of paths",
				 oid_hex(&walk->levels[0].id, hash).text, MAX_ENTRIES);
	if (fault)
		return error_set(err, VCS_ECORRUPT, "tree %s: '%s' %s; run `vcs fsck`",
				 oid_hex(&tree_walk_level(walk)->id, hash).text,
				 buffer_string(&walk->path), fault);
	if (tree_mode_type(walk->entry.mode) == VCS_OBJECT_TREE)
		return enter(self, walk->id, err);
	return add_entry(self->out, walk, err);
}

/* Replaces a commit by its tree. */
static int find_root(struct vcs_oid *id, struct odb_reader *reader, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(reader->odb);
	struct buffer body = { 0 };
	enum vcs_object_type type;
	int rc = odb_read(&body, &type, reader, id, err);
	struct span in = buffer_span(&body);

	if (!rc && type == VCS_OBJECT_COMMIT &&
	    !(cursor_skip_prefix(&in, "tree ") && cursor_take_oid(id, &in, hash)))
		rc = error_set(err, VCS_ECORRUPT, "commit %s names no tree",
			       oid_hex(id, hash).text);
	buffer_release(&body);
	return rc;
}

int tree_entries_read(struct index *out, const struct vcs_repo *repo, const struct vcs_oid *id,
		      struct vcs_error *err)
{
	struct odb_reader reader = { .odb = repo->odb };
	struct flattener self = { out, .walk.reader = &reader };
	struct vcs_oid root = *id;
	int rc = find_root(&root, &reader, err);

	out->hash = repo->hash;
	if (!rc)
		rc = enter(&self, root, err);
	while (!rc && !(rc = tree_walk_next(&self.walk, err)) && self.walk.depth)
		rc = take_entry(&self, err);
	tree_walk_release(&self.walk);
	odb_reader_release(&reader);
	return rc;
}
