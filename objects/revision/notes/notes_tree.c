#include "objects/revision/notes/notes_tree.h"

#include <stdlib.h>

#include "objects/revision/tree_walk.h"

#define FANOUT_DIGITS ((size_t)2)
#define MAX_DEPTH (VCS_OID_MAX_SIZE - 1)
/* A few trees that name each other many times over would unfold into more paths than fit. */
#define MAX_REREAD_SIZE (16 * MIB)

static int check_type(struct odb_reader *reader, const struct vcs_oid *id,
		      enum vcs_object_type wanted, struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, reader, id, err);

	if (!rc && info.type != wanted)
		return error_set(err, VCS_EINVALID, "%s is a %s, not a %s",
				 oid_hex(id, odb_hash(reader->odb)).text,
				 object_type_name(info.type), object_type_name(wanted));
	return rc;
}

int notes_commit_read(struct notes_commit *out, struct odb_reader *reader, const struct vcs_oid *id,
		      struct vcs_error *err)
{
	enum vcs_object_type type = VCS_OBJECT_COMMIT;
	int rc = check_type(reader, id, type, err);

	if (!rc)
		rc = odb_read(&out->body, &type, reader, id, err);
	return rc ? rc :
		    commit_parse(&out->fields, buffer_span(&out->body), odb_hash(reader->odb), err);
}

void notes_commit_release(struct notes_commit *commit)
{
	buffer_release(&commit->body);
}

int notes_tree_add(struct notes_tree *tree, struct notes_entry entry, struct vcs_error *err)
{
	int rc = entry.path ? ARRAY_RESERVE(tree->entries, tree->capacity, tree->count + 1, err) :
			      error_no_memory(err);

	if (rc)
		free(entry.path);
	else
		tree->entries[tree->count++] = entry;
	return rc;
}

void notes_tree_release(struct notes_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		free(tree->entries[i].path);
	free(tree->entries);
	oid_set_release(&tree->directories);
	*tree = (struct notes_tree){ 0 };
}

bool notes_entry_target(struct vcs_oid *out, const struct notes_entry *entry,
			const struct vcs_hash *hash)
{
	return (entry->mode & MODE_TYPE_MASK) == (MODE_FILE & MODE_TYPE_MASK) &&
	       oid_parse(out, span_of_string(entry->path), hash);
}

static bool is_fanout(const struct tree_entry *entry, size_t depth)
{
	uint8_t byte;

	return tree_mode_type(entry->mode) == VCS_OBJECT_TREE && depth < MAX_DEPTH &&
	       entry->name.size == FANOUT_DIGITS && hex_decode(&byte, entry->name.data, 1);
}

static bool filter_admits(const struct notes_filter *filter, const char *directory)
{
	size_t depth = strlen(directory) / FANOUT_DIGITS;
	uint8_t bytes[2];

	if (!filter || !depth || depth > sizeof(bytes) || !hex_decode(bytes, directory, depth))
		return true;
	return depth == 1 ? filter->first[bytes[0]] : filter->first_two[load_be16(bytes)];
}

/* *@reread counts the bytes of the directories that come more than once. */
static int enter(struct notes_tree *out, size_t *reread, struct tree_walk *walk, struct vcs_oid id,
		 struct vcs_error *err)
{
	bool is_new = true;
	int rc = check_type(walk->reader, &id, VCS_OBJECT_TREE, err);

	if (!rc)
		rc = tree_walk_enter(walk, id, err);
	if (!rc)
		rc = oid_set_add(NULL, &is_new, &out->directories, &id, err);
	if (!rc && !is_new && (*reread += tree_walk_level(walk)->body.size) > MAX_REREAD_SIZE)
		rc = error_set(err, VCS_ELIMIT,
			       "tree %s repeats its directories too often to be notes",
			       oid_hex(&walk->levels[0].id, odb_hash(walk->reader->odb)).text);
	return rc;
}

/* The current path without the slashes of the fan-out. */
static char *flat_path(const struct tree_walk *walk)
{
	char digits[FANOUT_DIGITS * MAX_DEPTH + 1] = "";

	for (size_t i = 0; i + 1 < walk->depth; i++)
		memcpy(digits + FANOUT_DIGITS * i, walk->levels[i].entry.name.data, FANOUT_DIGITS);
	return string_format("%s%.*s", digits, SPAN_ARG(walk->entry.name));
}

/* Keeps the order within each depth. */
static int sort_by_depth(struct notes_tree *tree, struct vcs_error *err)
{
	struct notes_entry *sorted = array_new(tree->count, sizeof(*sorted));

	if (!sorted)
		return error_no_memory(err);
	for (size_t depth = 0, count = 0; count < tree->count; depth++)
		for (size_t i = 0; i < tree->count; i++)
			if (tree->entries[i].depth == depth)
				sorted[count++] = tree->entries[i];
	free(tree->entries);
	tree->entries = sorted;
	tree->capacity = tree->count;
	return 0;
}

int notes_tree_read(struct notes_tree *out, struct odb_reader *reader, const struct vcs_oid *root,
		    struct vcs_error *err)
{
	struct tree_walk walk = { .reader = reader };
	size_t reread = 0;
	int rc = enter(out, &reread, &walk, *root, err);

	while (!rc && !(rc = tree_walk_next(&walk, err)) && walk.depth) {
		struct notes_entry entry = { flat_path(&walk), (uint8_t)(walk.depth - 1),
					     .mode = walk.entry.mode, .id = walk.id };

		if (!entry.path || !is_fanout(&walk.entry, entry.depth) || oid_is_zero(&walk.id)) {
			rc = notes_tree_add(out, entry, err);
			continue;
		}
		if (filter_admits(out->filter, entry.path))
			rc = enter(out, &reread, &walk, walk.id, err);
		free(entry.path);
	}
	tree_walk_release(&walk);
	return rc ? rc : sort_by_depth(out, err);
}

/* A digest of a place in the tree, so that a set of ids can hold places. */
static struct vcs_oid place_key(struct span path, uint8_t depth, const struct vcs_hash *hash)
{
	struct vcs_oid key = object_id(hash, VCS_OBJECT_BLOB, path);

	key.bytes[0] = depth;
	return key;
}

static int claim(bool *was_free, struct oid_set *taken, const struct notes_entry *entry,
		 const struct vcs_hash *hash, struct vcs_error *err)
{
	struct vcs_oid key = place_key(span_of_string(entry->path), entry->depth, hash);

	return oid_set_add(NULL, was_free, taken, &key, err);
}

/* How deep, up to @limit, @note can lie before a file has the name of a directory it needs. */
static uint8_t open_depth(const struct oid_set *taken, const struct notes_entry *note, size_t limit,
			  const struct vcs_hash *hash)
{
	size_t depth = 0;

	/* One level short of the deepest, where a note's name could be a directory's. */
	for (limit = MIN_OF(limit, hash->digest_size - 2U); depth < limit; depth++) {
		struct vcs_oid key = place_key(span_of(note->path, FANOUT_DIGITS * (depth + 1)),
					       (uint8_t)depth, hash);

		if (oid_set_contains(taken, &key))
			break;
	}
	return (uint8_t)depth;
}

static int settle(struct notes_entry *note, struct oid_set *taken, const struct vcs_hash *hash,
		  struct vcs_error *err)
{
	bool settled = false;
	uint8_t deepest;
	int rc;

	note->depth = open_depth(taken, note, note->depth, hash);
	rc = claim(&settled, taken, note, hash, err);
	if (rc || settled)
		return rc;
	deepest = open_depth(taken, note, MAX_DEPTH, hash);
	for (note->depth = 0; note->depth <= deepest; note->depth++) {
		rc = claim(&settled, taken, note, hash, err);
		if (rc || settled)
			return rc;
	}
	return error_set(err, VCS_ECONFLICT, "every path for a note on %s is taken", note->path);
}

static int settle_floating(struct notes_tree *tree, const struct vcs_hash *hash,
			   struct vcs_error *err)
{
	struct oid_set taken = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < tree->count; i++)
		if (!tree->entries[i].floating)
			rc = claim(NULL, &taken, &tree->entries[i], hash, err);
	for (size_t i = 0; !rc && i < tree->count; i++)
		if (tree->entries[i].floating)
			rc = settle(&tree->entries[i], &taken, hash, err);
	oid_set_release(&taken);
	return rc;
}

/* Entries of one depth: by directory, and within it as git sorts. Only duplicates go by the rest.
 */
static int compare_entries(const void *left, const void *right)
{
	const struct notes_entry *a = left, *b = right;
	const struct tree_entry first = { .mode = a->mode, .name = span_of_string(a->path) };
	const struct tree_entry second = { .mode = b->mode, .name = span_of_string(b->path) };
	int order = tree_entry_compare(&first, &second);

	if (!order)
		order = oid_compare(&a->id, &b->id);
	return order ? order : (a->mode > b->mode) - (a->mode < b->mode);
}

/* Moves the entries at @depth to the end, in order, and returns where they start. */
static size_t gather_level(struct notes_tree *tree, uint8_t depth)
{
	size_t start = 0;

	for (size_t i = 0; i < tree->count; i++) {
		struct notes_entry entry = tree->entries[i];

		if (entry.depth != depth) {
			tree->entries[i] = tree->entries[start];
			tree->entries[start++] = entry;
		}
	}
	if (start < tree->count)
		qsort(tree->entries + start, tree->count - start, sizeof(*tree->entries),
		      compare_entries);
	return start;
}

static void append_entry(struct buffer *body, const struct notes_entry *entry,
			 const struct vcs_hash *hash)
{
	buffer_printf(body, "%o %s", entry->mode, entry->path + FANOUT_DIGITS * entry->depth);
	buffer_append_byte(body, '\0');
	buffer_append(body, entry->id.bytes, hash->digest_size);
}

/* Writes the directories that hold the entries at @depth, and adds them as entries one level up. */
static int write_level(struct new_objects *objects, struct notes_tree *tree, uint8_t depth,
		       struct buffer *body, struct vcs_error *err)
{
	size_t at = gather_level(tree, depth), end = tree->count;
	int rc = 0;

	while (!rc && at < end) {
		struct span prefix = span_of(tree->entries[at].path, FANOUT_DIGITS * depth);
		struct notes_entry dir = { .depth = (uint8_t)(depth - 1), .mode = MODE_TREE };

		buffer_clear(body);
		for (; at < end && !memcmp(tree->entries[at].path, prefix.data, prefix.size); at++)
			append_entry(body, &tree->entries[at], objects->hash);
		rc = new_objects_add(&dir.id, objects, VCS_OBJECT_TREE, body, err);
		if (!rc) {
			dir.path = string_from_span(prefix);
			rc = notes_tree_add(tree, dir, err);
		}
	}
	return rc;
}

int notes_tree_write(struct vcs_oid *root, struct new_objects *objects, struct notes_tree *tree,
		     struct vcs_error *err)
{
	struct buffer body = { 0 };
	uint8_t depth = 0;
	int rc = settle_floating(tree, objects->hash, err);

	for (size_t i = 0; i < tree->count; i++)
		depth = MAX_OF(depth, tree->entries[i].depth);
	for (; !rc && depth; depth--)
		rc = write_level(objects, tree, depth, &body, err);
	buffer_clear(&body);
	for (size_t i = gather_level(tree, 0); i < tree->count; i++)
		append_entry(&body, &tree->entries[i], objects->hash);
	if (!rc)
		rc = new_objects_add(root, objects, VCS_OBJECT_TREE, &body, err);
	buffer_release(&body);
	return rc;
}
