#include "objects/convert/refs/rekey.h"

#include <stdlib.h>

static void copy_person(struct buffer *out, const char *role, struct span person)
{
	if (!person.data)
		return;
	buffer_printf(out, "%s ", role);
	buffer_append_span(out, person);
	buffer_append_byte(out, '\n');
}

static void rekey_commit_format(struct buffer *out, const struct rekey_commit *commit,
				const struct vcs_hash *hash)
{
	buffer_printf(out, "tree %s\nparent %s\n", oid_hex(&commit->tree, hash).text,
		      oid_hex(&commit->parent, hash).text);
	copy_person(out, "author", commit->parent_fields->author);
	copy_person(out, "committer", commit->parent_fields->committer);
	buffer_printf(out, "\n" REKEY_MESSAGE_START "%s to %s\n", commit->from->name,
		      commit->to->name);
}

int rekey_commit_matches(bool *out, const struct rekey_commit *commit, const struct vcs_hash *hash,
			 const struct buffer *body, struct vcs_error *err)
{
	struct buffer expected = { 0 };
	int rc;

	rekey_commit_format(&expected, commit, hash);
	rc = buffer_check(&expected, err);
	*out = !rc && span_equal(buffer_span(&expected), buffer_span(body));
	buffer_release(&expected);
	return rc;
}

bool known_new_id(struct vcs_oid *out, const struct job *job, const struct vcs_oid *old_id)
{
	struct vcs_oid empty_tree;
	struct map_pair pair;

	if (job->pipeline && pipeline_new_or_known_id(out, job->pipeline, old_id))
		return true;
	if (known_ids_find(&pair, &job->known, old_id)) {
		*out = pair.other;
		return true;
	}
	empty_tree = empty_tree_id(job->known.from);
	*out = empty_tree_id(job->known.to);
	return oid_equal(old_id, &empty_tree);
}

int rekey_move_notes(bool *moved, struct notes_tree *tree, const struct rekey_commit *commit,
		     note_target_finder *find, void *context, struct vcs_error *err)
{
	const struct vcs_oid empty_tree = empty_tree_id(commit->from);

	for (size_t i = 0; i < tree->count; i++) {
		struct notes_entry *entry = &tree->entries[i];
		struct vcs_oid old_id, new_id;

		if (!notes_entry_target(&old_id, entry, commit->from))
			continue;
		if (oid_equal(&old_id, &empty_tree))
			new_id = empty_tree_id(commit->to);
		else if (!find(&new_id, context, &old_id))
			continue;
		free(entry->path);
		entry->path = strdup(oid_hex(&new_id, commit->to).text);
		if (!entry->path)
			return error_no_memory(err);
		*moved = entry->floating = true;
	}
	return 0;
}

int rekey_commit_add(struct vcs_oid *out, struct new_objects *objects, struct rekey_commit commit,
		     struct notes_tree *tree, struct vcs_error *err)
{
	struct buffer body = { 0 };
	int rc = notes_tree_write(&commit.tree, objects, tree, err);

	if (!rc) {
		rekey_commit_format(&body, &commit, objects->hash);
		rc = new_objects_add(out, objects, VCS_OBJECT_COMMIT, &body, err);
	}
	buffer_release(&body);
	return rc;
}

static bool find_converted(struct vcs_oid *out, void *pipeline, const struct vcs_oid *old_id)
{
	return pipeline_new_id(out, pipeline, old_id);
}

static int translate_contents(struct notes_tree *tree, const struct job *job, struct vcs_error *err)
{
	for (size_t i = 0; i < tree->count; i++) {
		struct notes_entry *entry = &tree->entries[i];
		const struct vcs_oid old_id = entry->id;

		if (!oid_is_zero(&old_id) && !known_new_id(&entry->id, job, &old_id))
			return error_set(err, VCS_ECORRUPT, "%s was not converted",
					 oid_hex(&old_id, job->known.from).text);
	}
	return 0;
}

int notes_rekey(struct vcs_oid *tip, struct new_objects *objects, struct odb_reader *reader,
		const struct job *job, const struct vcs_oid *old_tip, struct vcs_error *err)
{
	struct notes_commit parent = { 0 };
	const struct rekey_commit commit = { .parent = *tip,
					     .parent_fields = &parent.fields,
					     .from = job->known.from,
					     .to = job->known.to };
	struct notes_tree tree = { 0 };
	bool moved = false;
	int rc = notes_commit_read(&parent, reader, old_tip, err);

	if (!rc)
		rc = notes_tree_read(&tree, reader, &parent.fields.tree, err);
	if (!rc)
		rc = rekey_move_notes(&moved, &tree, &commit, find_converted, job->pipeline, err);
	else if (rc == VCS_EINVALID) /* no commit, or no tree: it holds no notes */
		rc = 0;
	if (!rc && moved)
		rc = translate_contents(&tree, job, err);
	if (!rc && moved)
		rc = rekey_commit_add(tip, objects, commit, &tree, err);
	notes_tree_release(&tree);
	notes_commit_release(&parent);
	return rc;
}

struct fresh_objects {
	struct oid_set ids;
	struct notes_filter filter;
};

static int add_fresh(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct fresh_objects *fresh = context;

	notes_filter_add(&fresh->filter, &pair->own);
	return oid_set_add(NULL, NULL, &fresh->ids, &pair->own, err);
}

/* A note may have been written before its object was fetched. */
static int has_note_on_fresh(bool *found, const struct vcs_oid *root, struct odb_reader *reader,
			     const struct job *job, struct vcs_error *err)
{
	struct fresh_objects *fresh = calloc(1, sizeof(*fresh));
	struct notes_tree tree = { 0 };
	struct vcs_oid target;
	int rc;

	if (!fresh)
		return error_no_memory(err);
	tree.filter = &fresh->filter;
	rc = pipeline_each_pair(job->pipeline, add_fresh, fresh, err);
	if (!rc)
		rc = notes_tree_read(&tree, reader, root, err);
	*found = false;
	for (size_t i = 0; !*found && i < tree.count; i++)
		*found = notes_entry_target(&target, &tree.entries[i], job->known.from) &&
			 oid_set_contains(&fresh->ids, &target);
	notes_tree_release(&tree);
	oid_set_release(&fresh->ids);
	free(fresh);
	return rc;
}

/* Whether @id, in the converted store, is the re-keying commit that @like describes but for its
 * tree. */
static int is_rekey_commit(bool *same, const struct vcs_oid *id, struct rekey_commit like,
			   const struct job *job, struct vcs_error *err)
{
	struct odb_reader reader = { .odb = job->input.converted };
	struct notes_commit commit = { 0 };
	int rc = notes_commit_read(&commit, &reader, id, err);

	like.tree = commit.fields.tree;
	if (!rc)
		rc = rekey_commit_matches(same, &like, like.to, &commit.body, err);
	notes_commit_release(&commit);
	odb_reader_release(&reader);
	return rc;
}

int notes_rekey_is_current(bool *current, const struct vcs_oid *earlier, struct odb_reader *reader,
			   const struct job *job, const struct vcs_oid *old_tip,
			   struct vcs_error *err)
{
	struct notes_commit parent = { 0 };
	struct rekey_commit like = { .parent_fields = &parent.fields,
				     .from = job->known.from,
				     .to = job->known.to };
	bool same = false, must_move = true;
	int rc = notes_commit_read(&parent, reader, old_tip, err);

	if (!rc && pipeline_new_id(&like.parent, job->pipeline, old_tip))
		rc = is_rekey_commit(&same, earlier, like, job, err);
	if (!rc && same)
		rc = has_note_on_fresh(&must_move, &parent.fields.tree, reader, job, err);
	*current = !rc && !must_move;
	notes_commit_release(&parent);
	/* Re-keying in full makes up for what is gone, and explains what is damaged. */
	return rc == VCS_ENOMEM ? rc : 0;
}
