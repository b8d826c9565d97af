#include "objects/revision/notes/old_id_notes.h"

#include <stdlib.h>

#include "objects/format/tree.h"
#include "objects/repo/refs/update.h"
#include "objects/revision/notes/notes_tree.h"

/* Fixed, so that clones with the same table make the same commit. */
#define IDENTITY "vcs <vcs@invalid> 0 +0000"
#define NOTES_PER_DIRECTORY 256

struct annotator {
	const struct vcs_repo *repo;
	const struct map_table *table;
	struct odb_reader reader;
	struct notes_tree tree;
	struct oid_set noted; /* objects that have their note already */
	struct new_objects objects;
	struct buffer text;
	size_t added;
};

static void format_note(struct annotator *self, const struct map_pair *pair)
{
	buffer_clear(&self->text);
	buffer_printf(&self->text, "%s\n",
		      oid_hex(&pair->other, map_table_hash(self->table, MAP_OTHER)).text);
}

static int check_existing(struct annotator *self, const struct notes_entry *entry,
			  struct vcs_error *err)
{
	struct vcs_oid target, expected;
	struct map_pair pair;
	int rc;

	if (!notes_entry_target(&target, entry, self->repo->hash) ||
	    !map_table_find(&pair, self->table, MAP_OWN, &target))
		return 0;
	format_note(self, &pair);
	rc = buffer_check(&self->text, err);
	if (!rc)
		rc = object_id_checked(&expected, self->repo->hash, VCS_OBJECT_BLOB,
				       buffer_span(&self->text), err);
	if (rc)
		return rc;
	if (!oid_equal(&expected, &entry->id))
		return error_set(err, VCS_ECONFLICT,
				 "the note on %s is not its %s id; choose another ref with --ref",
				 entry->path, map_table_hash(self->table, MAP_OTHER)->name);
	return oid_set_add(NULL, NULL, &self->noted, &target, err);
}

static int read_existing(struct annotator *self, const struct vcs_oid *tip, struct vcs_error *err)
{
	struct notes_commit commit = { 0 };
	int rc = notes_commit_read(&commit, &self->reader, tip, err);

	if (!rc)
		rc = notes_tree_read(&self->tree, &self->reader, &commit.fields.tree, err);
	for (size_t i = 0; !rc && i < self->tree.count; i++)
		rc = check_existing(self, &self->tree.entries[i], err);
	notes_commit_release(&commit);
	return rc;
}

static int add_note(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct notes_entry note = { .mode = MODE_FILE };
	struct annotator *self = context;
	struct object_info info;
	int rc;

	if (oid_set_contains(&self->noted, &pair->own))
		return 0;
	rc = odb_read_info(&info, &self->reader, &pair->own, err);
	if (rc || (info.type != VCS_OBJECT_COMMIT && info.type != VCS_OBJECT_TAG))
		return rc == VCS_ENOTFOUND ? 0 : rc;
	format_note(self, pair);
	rc = new_objects_add(&note.id, &self->objects, VCS_OBJECT_BLOB, &self->text, err);
	if (rc)
		return rc;
	note.path = strdup(oid_hex(&pair->own, self->repo->hash).text);
	self->added++;
	return notes_tree_add(&self->tree, note, err);
}

/* The tree then depends on the notes alone, not on the order in which they came. */
static void fan_out_evenly(struct notes_tree *tree, const struct vcs_hash *hash)
{
	struct vcs_oid target;
	uint8_t depth = 0;

	for (size_t count = tree->count; count > NOTES_PER_DIRECTORY; count /= NOTES_PER_DIRECTORY)
		depth++;
	for (size_t i = 0; i < tree->count; i++) {
		struct notes_entry *entry = &tree->entries[i];

		entry->floating = notes_entry_target(&target, entry, hash);
		if (entry->floating)
			entry->depth = depth;
	}
}

static int store_commit(struct vcs_oid *out, struct annotator *self, const struct vcs_oid *parent,
			struct vcs_error *err)
{
	const struct vcs_hash *hash = self->repo->hash;
	struct buffer *text = &self->text;
	struct vcs_oid tree;
	int rc;

	fan_out_evenly(&self->tree, hash);
	rc = notes_tree_write(&tree, &self->objects, &self->tree, err);
	if (rc)
		return rc;
	buffer_clear(text);
	buffer_printf(text, "tree %s\n", oid_hex(&tree, hash).text);
	if (!oid_is_zero(parent))
		buffer_printf(text, "parent %s\n", oid_hex(parent, hash).text);
	buffer_printf(text, "author " IDENTITY "\ncommitter " IDENTITY "\n\nvcs: record %s ids\n",
		      map_table_hash(self->table, MAP_OTHER)->name);
	rc = new_objects_add(out, &self->objects, VCS_OBJECT_COMMIT, text, err);
	self->objects.sharing = &self->repo->sharing;
	return rc ? rc : new_objects_store(&self->objects, odb_store_path(self->repo->odb, 0), err);
}

static int annotate(struct annotator *self, const char *ref, struct vcs_error *err)
{
	struct ref_update update = { .name = ref, .check_old = true };
	const struct ref_transaction transaction = { .updates = &update,
						     .count = 1,
						     .message = "vcs map export" };
	int rc = refs_resolve(&update.old_id, self->repo, ref, err);

	if (!rc)
		rc = read_existing(self, &update.old_id, err);
	else if (rc == VCS_ENOTFOUND)
		rc = 0;
	if (!rc)
		rc = map_table_each(self->table, MAP_OWN, add_note, self, err);
	if (rc || !self->added)
		return rc;
	rc = store_commit(&update.new_id, self, &update.old_id, err);
	return rc ? rc : refs_update(self->repo, &transaction, err);
}

int old_id_notes_write(size_t *added, const struct vcs_repo *repo, const struct map_table *table,
		       const char *ref, struct vcs_error *err)
{
	struct annotator self = { .repo = repo,
				  .table = table,
				  .reader = { .odb = repo->odb },
				  .objects = { .hash = repo->hash } };
	char *final_ref = NULL;
	int rc = repo_check_accepts_objects(repo, err);

	if (!rc)
		rc = map_table_check(table, err);
	if (!rc)
		rc = refs_resolve_name(&final_ref, repo, ref, err);
	if (!rc || rc == VCS_ENOTFOUND)
		rc = annotate(&self, final_ref ? final_ref : ref, err);
	*added = self.added;
	free(final_ref);
	odb_reader_release(&self.reader);
	notes_tree_release(&self.tree);
	oid_set_release(&self.noted);
	new_objects_release(&self.objects);
	buffer_release(&self.text);
	return rc ? error_wrap(err, rc, "cannot store notes in %s", ref) : 0;
}
