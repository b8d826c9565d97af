#include "objects/revision/tree_entries.h"

#include <stdlib.h>

/* A few small trees that name each other many times can stand for billions of paths. */
#define MAX_ENTRIES ((size_t)8 << 20)
#define MAX_BYTES ((uint64_t)1 << 30) /* of all paths and tree bodies */

struct level {
	struct vcs_oid id;
	struct buffer body; /* kept for the next tree at this depth */
	struct span rest;
	struct tree_entry previous;
	size_t path_size;
};

struct flattener {
	struct index *out;
	struct odb_reader reader;
	struct buffer path;
	struct level *levels;
	size_t depth;
	size_t level_count;
	size_t level_capacity;
	size_t entries_seen;
	uint64_t bytes_seen;
};

static int read_tree(struct level *level, struct flattener *self, struct vcs_error *err)
{
	const struct vcs_hash *hash = self->out->hash;
	enum vcs_object_type type;
	int rc = odb_read(&level->body, &type, &self->reader, &level->id, err);

	if (!rc && type == VCS_OBJECT_COMMIT && self->depth == 1) {
		struct span in = buffer_span(&level->body);

		if (!cursor_skip_prefix(&in, "tree ") || !cursor_take_oid(&level->id, &in, hash))
			return error_set(err, VCS_ECORRUPT, "commit %s names no tree",
					 oid_hex(&level->id, hash).text);
		rc = odb_read(&level->body, &type, &self->reader, &level->id, err);
	}
	if (!rc && type != VCS_OBJECT_TREE)
		return error_set(err, VCS_ECORRUPT, "%s is a %s, not a tree",
				 oid_hex(&level->id, hash).text, object_type_name(type));
	return rc;
}

static int enter(struct flattener *self, const struct vcs_oid *id, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(self->levels, self->level_capacity, self->depth + 1, err);
	struct level *level;

	if (rc)
		return rc;
	if (self->depth == self->level_count)
		self->levels[self->level_count++] = (struct level){ 0 };
	level = &self->levels[self->depth++];
	*level = (struct level){ .id = *id, .body = level->body, .path_size = self->path.size };
	rc = read_tree(level, self, err);
	level->rest = buffer_span(&level->body);
	self->bytes_seen += level->body.size;
	return rc;
}

static uint32_t canonical_mode(uint32_t mode)
{
	if (tree_mode_type(mode) == VCS_OBJECT_COMMIT)
		return MODE_GITLINK;
	if ((mode & MODE_TYPE_MASK) == MODE_SYMLINK)
		return MODE_SYMLINK;
	return mode & 0100 ? MODE_EXECUTABLE : MODE_FILE;
}

static int add_entry(struct flattener *self, uint32_t mode, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	struct index *out = self->out;
	struct index_entry entry = { .id = *id, .mode = canonical_mode(mode) };
	int rc = ARRAY_RESERVE(out->entries, out->capacity, out->count + 1, err);

	if (!rc)
		rc = index_keep_path(&entry.path, out, buffer_span(&self->path), span_of(NULL, 0),
				     err);
	if (!rc)
		out->entries[out->count++] = entry;
	return rc;
}

static const char *fault_of(const struct flattener *self, const struct tree_entry *previous,
			    const struct tree_entry *entry)
{
	int order = previous->name.size ? tree_entry_compare(previous, entry) : -1;

	if (memchr(entry->name.data, '/', entry->name.size))
		return "has a slash in its name";
	if (order >= 0)
		return order ? "is out of order" : "is there twice";
	/* A file sorts before a directory of its name, though not always just before. */
	if (tree_mode_type(entry->mode) == VCS_OBJECT_TREE &&
	    index_find(self->out, buffer_span(&self->path)))
		return "is both a file and a directory";
	return NULL;
}

static int take_entry(struct flattener *self, struct level *level, struct vcs_error *err)
{
	const struct vcs_hash *hash = self->out->hash;
	struct tree_entry entry;
	struct vcs_oid id;
	const char *fault;

	if (!cursor_take_tree_entry(&entry, &level->rest, hash->digest_size))
		return error_set(err, VCS_ECORRUPT, "tree %s is malformed; run `vcs fsck`",
				 oid_hex(&level->id, hash).text);
	self->path.size = level->path_size;
	buffer_append_span(&self->path, entry.name);
	if (self->path.failed)
		return error_no_memory(err);
	self->bytes_seen += self->path.size;
	if (++self->entries_seen > MAX_ENTRIES || self->bytes_seen > MAX_BYTES)
		return error_set(err, VCS_EUNSUPPORTED,
				 "tree %s expands to more than %zu entries or 1 GiB of paths",
				 oid_hex(&self->levels[0].id, hash).text, MAX_ENTRIES);
	fault = fault_of(self, &level->previous, &entry);
	if (fault)
		return error_set(err, VCS_ECORRUPT, "tree %s: '%s' %s; run `vcs fsck`",
				 oid_hex(&level->id, hash).text, buffer_string(&self->path), fault);
	level->previous = entry;
	id = oid_from_raw(entry.id, hash);
	if (tree_mode_type(entry.mode) != VCS_OBJECT_TREE)
		return add_entry(self, entry.mode, &id, err);
	buffer_append_byte(&self->path, '/');
	return self->path.failed ? error_no_memory(err) : enter(self, &id, err);
}

int tree_entries_read(struct index *out, const struct vcs_repo *repo, const struct vcs_oid *id,
		      struct vcs_error *err)
{
	struct flattener self = { .out = out, .reader = { .odb = repo->odb } };
	int rc;

	out->hash = repo->hash;
	rc = enter(&self, id, err);
	while (!rc && self.depth) {
		struct level *level = &self.levels[self.depth - 1];

		if (level->rest.size)
			rc = take_entry(&self, level, err);
		else
			self.depth--;
	}
	while (self.level_count)
		buffer_release(&self.levels[--self.level_count].body);
	free(self.levels);
	buffer_release(&self.path);
	odb_reader_release(&self.reader);
	return rc;
}
