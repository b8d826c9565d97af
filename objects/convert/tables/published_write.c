#include <stdlib.h>

#include "objects/convert/tables/published.h"
#include "objects/format/tree.h"
#include "objects/map/text.h"
#include "objects/repo/refs/update.h"
#include "objects/revision/notes/notes_tree.h"

/* Fixed, so that repositories with the same table make the same commit. */
#define IDENTITY "vcs <vcs@invalid> 0 +0000"

struct publisher {
	struct vcs_repo *repo;
	const struct map_table *table;
	const struct vcs_hash *other;
	struct published_counts *counts;
	struct odb_reader reader;
	struct new_objects objects;
	struct buffer pairs;
	struct buffer originals; /* a tree */
	struct buffer body;
};

static void append_entry(struct buffer *tree, unsigned mode, const char *name,
			 const struct vcs_oid *id, const struct vcs_hash *hash)
{
	buffer_printf(tree, "%o %s", mode, name);
	buffer_append_byte(tree, '\0');
	buffer_append(tree, id->bytes, hash->digest_size);
}

/* Pairs come by rising own id, which is the order of a tree too. */
static int collect(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct publisher *self = context;
	const struct vcs_hash *hash = self->repo->hash;
	struct span original;
	struct vcs_oid blob;
	int rc;

	if (pair->flags & MAP_ABSENT) {
		buffer_printf(&self->pairs, "%s %s%s\n", oid_hex(&pair->other, self->other).text,
			      oid_hex(&pair->own, hash).text,
			      pair->flags & MAP_PADDED ? " " MAP_TEXT_PADDED : "");
		self->counts->pairs++;
	}
	if (!map_table_original(&original, self->table, &pair->own))
		return 0;
	buffer_clear(&self->body);
	buffer_append_span(&self->body, original);
	rc = new_objects_add(&blob, &self->objects, VCS_OBJECT_BLOB, &self->body, err);
	if (!rc)
		append_entry(&self->originals, MODE_FILE, oid_hex(&pair->own, hash).text, &blob,
			     hash);
	self->counts->originals++;
	return rc;
}

static int make_tree(struct vcs_oid *out, struct publisher *self, struct vcs_error *err)
{
	const struct vcs_hash *hash = self->repo->hash;
	struct vcs_oid id = { { 0 } };
	int rc;

	buffer_printf(&self->pairs, "# " MAP_TEXT_TAG " %d %s %s\n", MAP_TEXT_VERSION,
		      self->other->name, hash->name);
	rc = map_table_each(self->table, MAP_OWN, collect, self, err);
	buffer_clear(&self->body);
	if (!rc && self->counts->originals) {
		rc = new_objects_add(&id, &self->objects, VCS_OBJECT_TREE, &self->originals, err);
		append_entry(&self->body, MODE_TREE, PUBLISHED_ORIGINALS, &id, hash);
	}
	if (!rc)
		rc = new_objects_add(&id, &self->objects, VCS_OBJECT_BLOB, &self->pairs, err);
	append_entry(&self->body, MODE_FILE, PUBLISHED_PAIRS, &id, hash);
	return rc ? rc : new_objects_add(out, &self->objects, VCS_OBJECT_TREE, &self->body, err);
}

static int has_tree(bool *out, struct publisher *self, const struct vcs_oid *tip,
		    const struct vcs_oid *tree, struct vcs_error *err)
{
	struct notes_commit commit = { 0 };
	int rc = notes_commit_read(&commit, &self->reader, tip, err);

	*out = !rc && oid_equal(&commit.fields.tree, tree);
	notes_commit_release(&commit);
	return rc;
}

/* The last one is the parent, so that a push or fetch needs no force. */
static int commit_tree(struct publisher *self, struct ref_update *update,
		       const struct vcs_oid *tree, struct vcs_error *err)
{
	const struct ref_transaction transaction = { update, 1, .message = "vcs map export" };
	const struct vcs_hash *hash = self->repo->hash;
	struct buffer *text = &self->body;
	int rc;

	buffer_clear(text);
	buffer_printf(text, "tree %s\n", oid_hex(tree, hash).text);
	if (!oid_is_zero(&update->old_id))
		buffer_printf(text, "parent %s\n", oid_hex(&update->old_id, hash).text);
	buffer_printf(text, "author " IDENTITY "\ncommitter " IDENTITY "\n\nvcs: publish %s ids\n",
		      self->other->name);
	rc = new_objects_add(&update->new_id, &self->objects, VCS_OBJECT_COMMIT, text, err);
	if (!rc)
		rc = new_objects_store(&self->objects, odb_store_path(self->repo->odb, 0), err);
	return rc ? rc : refs_update(self->repo, &transaction, err);
}

static int publish(struct publisher *self, const char *name, struct vcs_error *err)
{
	struct ref_update update = { .name = name, .check_old = true };
	struct vcs_oid tree;
	bool same = false;
	int rc = make_tree(&tree, self, err);

	if (rc)
		return rc;
	rc = refs_resolve(&update.old_id, self->repo, name, err);
	if (!rc)
		rc = has_tree(&same, self, &update.old_id, &tree, err);
	else if (rc == VCS_ENOTFOUND)
		rc = 0;
	self->counts->changed = !same;
	return rc || same ? rc : commit_tree(self, &update, &tree, err);
}

int table_publish(struct published_counts *out, struct vcs_repo *repo,
		  const struct map_table *table, struct vcs_error *err)
{
	struct publisher self = { repo,
				  table,
				  map_table_hash(table, MAP_OTHER),
				  out,
				  .reader = { .odb = repo->odb },
				  .objects = { repo->hash, &repo->sharing } };
	char *name = published_ref_name(self.other, repo->hash);
	int rc = name ? repo_check_accepts_objects(repo, err) : error_no_memory(err);

	*out = (struct published_counts){ 0 };
	if (!rc)
		rc = map_table_check(table, err);
	if (!rc)
		rc = publish(&self, name, err);
	if (rc && name)
		error_prepend(err, "cannot write %s", name);
	free(name);
	odb_reader_release(&self.reader);
	new_objects_release(&self.objects);
	buffer_release(&self.pairs);
	buffer_release(&self.originals);
	buffer_release(&self.body);
	return rc;
}
