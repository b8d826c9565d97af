#include "objects/convert/state/index.h"

#include "lib/small_file.h"
#include "objects/repo/roots.h"

static struct vcs_oid empty_blob_id(const struct vcs_hash *hash)
{
	return object_id(hash, VCS_OBJECT_BLOB, span_of_string(""));
}

struct index_scan {
	struct roots *roots;
	const char *prefix;
	struct vcs_oid empty_blob;
};

static int add_root(void *context, const struct index_root *found, struct vcs_error *err)
{
	const struct index_scan *scan = context;
	/* A gitlink's label is its path alone, which is how reports list absent commits. */
	struct pipeline_root root = { *found->id, found->path,
				      .is_gitlink = found->type == VCS_OBJECT_COMMIT };
	int rc;

	if (found->kind == INDEX_ROOT_CACHE_TREE || oid_is_zero(&root.id))
		return 0;
	if (root.is_gitlink)
		return job_add_root(scan->roots->job, root, err);
	/* Before 2.38, git pruned the blobs that only resolve-undo records refer to. */
	if (found->kind == INDEX_ROOT_RESOLVE_UNDO || oid_equal(&root.id, &scan->empty_blob))
		return roots_add_optional(scan->roots, &root.id, root.label, err);
	rc = roots_keep_label(&root.label, scan->roots,
			      string_format("%s in %sindex", found->path, scan->prefix), err);
	return rc ? rc : job_add_root(scan->roots->job, root, err);
}

int state_index_read(struct index *out, struct roots *roots, const char *prefix,
		     struct vcs_error *err)
{
	const struct vcs_repo *repo = roots->job->input.source;
	struct index_scan scan = { roots, prefix, empty_blob_id(repo->hash) };
	struct path path;
	int rc = path_format(&path, err, "%s/%sindex", repo->common_dir, prefix);

	if (!rc)
		rc = index_read(out, path.text, repo->hash, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	return index_each_root(out, add_root, &scan, err);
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
