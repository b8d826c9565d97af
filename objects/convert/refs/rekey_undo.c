/*
 * Dropping a commit is safe only if it holds nothing but the re-keying, and anyone can write its
 * message. So it is compared with its parent, in a way that also works in a clone without tables.
 */

#include <stdlib.h>

#include "objects/convert/refs/rekey.h"

/* A commit under suspicion, or its parent. */
struct side {
	struct notes_commit commit;
	struct notes_tree tree;
	const struct vcs_hash *keys;   /* of the ids in its notes' paths */
	const struct map_table *table; /* for those; may be NULL */
	struct oid_set places;	       /* digests of each entry with its path */
	struct oid_set attachments;    /* digests of each moved note with its target */
	struct oid_list moved;	       /* digests of each moved note alone */
};

static void side_release(struct side *side)
{
	notes_commit_release(&side->commit);
	notes_tree_release(&side->tree);
	oid_set_release(&side->places);
	oid_set_release(&side->attachments);
	free(side->moved.ids);
}

static const struct vcs_hash *hash_named(struct span name)
{
	char text[32];

	if (name.size >= sizeof(text))
		return NULL;
	memcpy(text, name.data, name.size);
	text[name.size] = '\0';
	return hash_by_name(text);
}

static bool parse_message(struct side *tip, struct side *parent)
{
	struct span rest = tip->commit.fields.message, from, to;

	if (!cursor_skip_prefix(&rest, REKEY_MESSAGE_START) ||
	    !cursor_take_until(&from, &rest, ' ') || !cursor_skip_prefix(&rest, "to ") ||
	    !cursor_take_until(&to, &rest, '\n'))
		return false;
	parent->keys = hash_named(from);
	tip->keys = hash_named(to);
	return parent->keys && tip->keys && parent->keys->digest_size <= VCS_OID_MAX_SIZE;
}

static struct vcs_oid digest(const struct notes_entry *entry, uint8_t depth, struct span label,
			     const struct vcs_hash *hash)
{
	struct hash_state state;

	object_id_begin(&state, hash, VCS_OBJECT_BLOB, 0);
	hash_update(&state, &entry->id, sizeof(entry->id));
	hash_update(&state, &entry->mode, sizeof(entry->mode));
	hash_update(&state, &depth, sizeof(depth));
	hash_update(&state, label.data, label.size);
	return object_id_end(&state);
}

static struct vcs_oid place_digest(const struct notes_entry *entry, const struct vcs_hash *hash)
{
	return digest(entry, entry->depth, span_of_string(entry->path), hash);
}

static int read_side(struct side *side, struct odb_reader *reader, const struct map_set *maps,
		     struct vcs_error *err)
{
	int rc = notes_tree_read(&side->tree, reader, &side->commit.fields.tree, err);

	side->table = map_set_find(maps, side->keys);
	for (size_t i = 0; !rc && i < side->tree.count; i++) {
		struct vcs_oid place = place_digest(&side->tree.entries[i], odb_hash(reader->odb));

		rc = oid_set_add(NULL, NULL, &side->places, &place, err);
	}
	return rc;
}

/* Turns an id from a path of @side into the repository's own. */
static bool to_own_id(struct vcs_oid *id, const struct side *side, const struct vcs_hash *own)
{
	struct map_pair pair;

	if (side->keys == own)
		return true;
	if (!side->table || !map_table_find(&pair, side->table, MAP_OTHER, id))
		return false;
	*id = pair.own;
	return true;
}

/* Notes the entries that @other has not in the same place. Only notes may be among them. */
static int list_moved(bool *only_notes, struct side *side, const struct side *other,
		      const struct vcs_hash *own, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && *only_notes && i < side->tree.count; i++) {
		const struct notes_entry *entry = &side->tree.entries[i];
		struct vcs_oid key = place_digest(entry, own), target;

		if (oid_set_contains(&other->places, &key))
			continue;
		*only_notes = notes_entry_target(&target, entry, side->keys);
		key = digest(entry, 0, span_of_string(""), own);
		rc = oid_list_add(&side->moved, &key, err);
		if (rc || !*only_notes || !to_own_id(&target, side, own))
			continue;
		key = digest(entry, 0, span_of(&target, sizeof(target)), own);
		rc = oid_set_add(NULL, NULL, &side->attachments, &key, err);
	}
	return rc;
}

static int compare_ids(const void *a, const void *b)
{
	return oid_compare(a, b);
}

static bool same_notes_moved(struct side *tip, struct side *parent, const struct vcs_hash *own)
{
	const struct oid_list *attached = &parent->attachments.list;
	size_t count = tip->moved.count;

	if (!count || count != parent->moved.count)
		return false;
	for (size_t i = 0; (tip->keys == own || tip->table) && i < attached->count; i++)
		if (!oid_set_contains(&tip->attachments, &attached->ids[i]))
			return false;
	qsort(tip->moved.ids, count, sizeof(struct vcs_oid), compare_ids);
	qsort(parent->moved.ids, count, sizeof(struct vcs_oid), compare_ids);
	return !memcmp(tip->moved.ids, parent->moved.ids, count * sizeof(struct vcs_oid));
}

static int compare_trees(bool *ours, struct side *tip, struct side *parent,
			 struct odb_reader *reader, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	if (!rc)
		rc = read_side(tip, reader, maps, err);
	if (!rc)
		rc = read_side(parent, reader, maps, err);
	if (!rc)
		rc = list_moved(ours, tip, parent, repo->hash, err);
	if (!rc)
		rc = list_moved(ours, parent, tip, repo->hash, err);
	*ours = !rc && *ours && same_notes_moved(tip, parent, repo->hash);
	return rc;
}

/* A walk down from a tip, past re-keying commits. */
struct descent {
	struct vcs_oid at;
	const struct vcs_hash *keys; /* of the notes there; NULL once it has met another commit */
	struct oid_list passed;	     /* commits and trees */
};

static int step_down(struct descent *descent, const struct rekey_undo *undo, struct vcs_error *err)
{
	struct odb_reader *reader = undo->reader;
	struct vcs_repo *repo = undo->repo;
	struct side tip = { 0 }, parent = { 0 };
	const struct oid_list *trees = &tip.tree.directories.list;
	struct vcs_oid parent_id = { { 0 } };
	int rc = notes_commit_read(&tip.commit, reader, &descent->at, err);
	bool ours = !rc && parse_message(&tip, &parent) && tip.keys == descent->keys &&
		    !oid_set_contains(undo->shallow, &descent->at) &&
		    cursor_take_parent(&parent_id, &tip.commit.fields.parents, repo->hash);

	if (ours)
		rc = notes_commit_read(&parent.commit, reader, &parent_id, err);
	if (!rc && ours) {
		const struct rekey_commit commit = { tip.commit.fields.tree, parent_id,
						     &parent.commit.fields, parent.keys, tip.keys };

		rc = rekey_commit_matches(&ours, &commit, repo->hash, &tip.commit.body, err);
	}
	if (!rc && ours)
		rc = compare_trees(&ours, &tip, &parent, reader, repo, err);
	if (!rc && ours)
		rc = oid_list_add(&descent->passed, &descent->at, err);
	for (size_t i = 0; !rc && ours && i < trees->count; i++)
		rc = oid_list_add(&descent->passed, &trees->ids[i], err);
	if (undo->notes_read)
		*undo->notes_read += tip.tree.count;
	descent->at = parent_id;
	descent->keys = !rc && ours ? parent.keys : NULL;
	side_release(&tip);
	side_release(&parent);
	/* What cannot be read is not ours; the conversion says more about the damage. */
	return rc == VCS_ENOMEM || rc == VCS_EIO ? rc : 0;
}

int notes_rekey_undo(struct vcs_oid *tip, const struct rekey_undo *undo, struct vcs_error *err)
{
	struct descent descent = { .at = *tip, .keys = undo->from };
	int rc = 0;

	/* Ids are not checked yet, so history may be a loop. A real run visits each hash once. */
	for (size_t steps = 0; !rc && descent.keys && descent.keys != undo->to; steps++) {
		if (hash_at(steps))
			rc = step_down(&descent, undo, err);
		else
			descent.keys = NULL;
	}
	for (size_t i = 0; !rc && descent.keys && undo->dropped && i < descent.passed.count; i++)
		rc = oid_set_add(NULL, NULL, undo->dropped, &descent.passed.ids[i], err);
	if (!rc && descent.keys)
		*tip = descent.at;
	free(descent.passed.ids);
	return rc;
}
