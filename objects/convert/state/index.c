#include "objects/convert/state/index.h"

#include "objects/convert/state/mtime.h"

static struct vcs_oid empty_blob_id(const struct vcs_hash *hash)
{
	return object_id(hash, VCS_OBJECT_BLOB, span_of_string(""));
}

/* Its label is its path alone, which is how reports list absent commits. */
static int add_gitlink(struct roots *roots, const struct vcs_oid *id, struct span path,
		       struct vcs_error *err)
{
	struct pipeline_root root = { *id, (const char *)path.data, .is_gitlink = true };

	return oid_is_zero(id) ? 0 : job_add_root(roots->job, root, err);
}

static int add_staged(struct roots *roots, const struct index_entry *entry, const char *prefix,
		      struct vcs_error *err)
{
	struct pipeline_root root = { .id = entry->id };
	int rc = roots_keep_label(&root.label, roots,
				  string_format("%.*s in %sindex", SPAN_ARG(entry->path), prefix),
				  err);

	return rc ? rc : job_add_root(roots->job, root, err);
}

static int add_entries(struct roots *roots, const struct index *index, const char *prefix,
		       struct vcs_error *err)
{
	const struct vcs_oid empty = empty_blob_id(index->hash);
	int rc = 0;

	for (size_t i = 0; !rc && i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];

		if (tree_mode_type(entry->mode) == VCS_OBJECT_COMMIT)
			rc = add_gitlink(roots, &entry->id, entry->path, err);
		else if (oid_equal(&entry->id, &empty))
			rc = roots_add_optional(roots, &empty, (const char *)entry->path.data, err);
		else if (!oid_is_zero(&entry->id))
			rc = add_staged(roots, entry, prefix, err);
	}
	return rc;
}

/* Before 2.38, git pruned the blobs that only these name. */
static int add_resolved(struct roots *roots, const struct index_resolved *item,
			struct vcs_error *err)
{
	int rc = 0;

	for (size_t stage = 0; !rc && stage < INDEX_CONFLICT_STAGES; stage++) {
		if (item->modes[stage] == MODE_GITLINK)
			rc = add_gitlink(roots, &item->ids[stage], item->path, err);
		else
			rc = roots_add_optional(roots, &item->ids[stage],
						(const char *)item->path.data, err);
	}
	return rc;
}

int state_index_read(struct index *out, struct roots *roots, const char *prefix,
		     struct vcs_error *err)
{
	const struct vcs_repo *repo = roots->job->input.source;
	struct path path;
	int rc = path_format(&path, err, "%s/%sindex", repo->common_dir, prefix);

	if (!rc)
		rc = index_read(out, path.text, repo->hash, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = add_entries(roots, out, prefix, err);
	for (size_t i = 0; !rc && i < out->resolved_count; i++)
		rc = add_resolved(roots, &out->resolved[i], err);
	return rc;
}

/* The cache is kept only whole, so that it never vouches for a tree that was not converted. */
static void translate_trees(struct index *index, const struct job *job)
{
	for (size_t i = 0; i < index->tree_count; i++) {
		struct index_tree *tree = &index->trees[i];
		const struct vcs_oid old_id = tree->id;

		if (tree->valid && !pipeline_new_id(&tree->id, job->pipeline, &old_id))
			index->tree_count = 0;
	}
}

static void translate(struct index *index, const struct job *job)
{
	const struct vcs_hash *to = job->input.options->hash;
	const struct vcs_oid old_empty = empty_blob_id(index->hash), new_empty = empty_blob_id(to);

	for (size_t i = 0; i < index->count; i++) {
		struct vcs_oid *id = &index->entries[i].id;

		*id = oid_equal(id, &old_empty) ? new_empty : find_id_or_pad(job, id);
	}
	for (size_t i = 0; i < index->resolved_count; i++) {
		struct vcs_oid *ids = index->resolved[i].ids;

		for (size_t stage = 0; stage < INDEX_CONFLICT_STAGES; stage++)
			ids[stage] = find_id_or_pad(job, &ids[stage]);
	}
	translate_trees(index, job);
	index->hash = to;
}

int state_index_write(struct index *index, const struct job *job, const char *dir,
		      struct vcs_error *err)
{
	struct newfile file = { 0 };
	struct path path;
	int rc;

	if (!index->version)
		return 0;
	translate(index, job);
	rc = path_join(&path, dir, "index", err);
	if (!rc)
		rc = newfile_lock(&file, path.text, err);
	if (!rc)
		rc = index_write(&file, index, err);
	/* With a later time, git would trust the stat data of a file that changed as it was added.
	 */
	if (!rc)
		rc = commit_with_mtime(&file, index->mtime, err);
	newfile_release(&file);
	return rc;
}
