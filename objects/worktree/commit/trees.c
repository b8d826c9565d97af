#include "objects/worktree/commit/trees.h"

#include <stdlib.h>

#include "objects/worktree/add/blobs.h"

/* A directory whose entries are still coming. */
struct open_tree {
	struct span path; /* empty, or with a final slash */
	size_t start;	  /* of its entries in the builder's @pending */
};

/* The index's order is that of the trees, so one pass with a stack builds them all. */
struct index_tree_builder {
	struct tree_set *set;
	const struct vcs_repo *repo;
	const struct index *index;
	struct buffer pending;
	struct open_tree *levels;
	size_t depth;
	size_t capacity;
};

int index_check_merged(const struct index *index, struct vcs_error *err)
{
	for (size_t i = 0; i < index->count; i++)
		if (index->entries[i].stage)
			return error_set(
				err, VCS_ECONFLICT,
				"%.*s is unmerged; resolve the conflict, then mark it with `vcs add`",
				SPAN_ARG(index->entries[i].path));
	return 0;
}

static void append_entry(struct index_tree_builder *builder, uint32_t mode, struct span path,
			 const struct vcs_oid *id)
{
	cursor_skip(&path, builder->levels[builder->depth - 1].path.size);
	buffer_printf(&builder->pending, "%o %.*s%c", mode, SPAN_ARG(path), '\0');
	buffer_append(&builder->pending, id->bytes, builder->repo->hash->digest_size);
}

static int open_level(struct index_tree_builder *builder, struct span path, struct vcs_error *err)
{
	const struct index_entry *file =
		path.size ? index_find(builder->index, span_of(path.data, path.size - 1)) : NULL;
	int rc = ARRAY_RESERVE(builder->levels, builder->capacity, builder->depth + 1, err);

	if (!rc && file)
		rc = error_set(
			err, VCS_ECORRUPT,
			"the index has %.*s both as a file and as a directory; `vcs add` it again",
			SPAN_ARG(file->path));
	if (!rc)
		builder->levels[builder->depth++] =
			(struct open_tree){ path, builder->pending.size };
	return rc;
}

static int close_level(struct index_tree_builder *builder, struct vcs_error *err)
{
	struct open_tree level = builder->levels[--builder->depth];
	struct span body = buffer_span(&builder->pending);
	struct tree_set *set = builder->set;
	int rc = buffer_check(&builder->pending, err);

	if (!rc)
		rc = ARRAY_RESERVE(set->trees, set->capacity, set->count + 1, err);
	if (rc)
		return rc;
	cursor_skip(&body, level.start);
	rc = object_id_checked(&set->root, builder->repo->hash, VCS_OBJECT_TREE, body, err);
	if (rc)
		return rc;
	set->trees[set->count++] = (struct built_tree){ set->root, body.size };
	buffer_append_span(&set->bodies, body);
	builder->pending.size = level.start;
	if (builder->depth)
		append_entry(builder, MODE_TREE, span_of(level.path.data, level.path.size - 1),
			     &set->root);
	/* The count only chooses between a pack and loose files, so a few lookups are enough. */
	if (set->absent_count < RECORD_PACK_THRESHOLD)
		rc = odb_exists(builder->repo->odb, &set->root, err);
	set->absent_count += rc == VCS_ENOTFOUND;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int check_entry(const struct vcs_repo *repo, const struct index_entry *entry,
		       struct vcs_error *err)
{
	bool promised = repo->partial_clone && entry->flags & INDEX_SKIP_WORKTREE;
	int rc = record_check_path(entry, err);

	if (!rc && (oid_is_zero(&entry->id) ||
		    (entry->mode != MODE_FILE && entry->mode != MODE_EXECUTABLE &&
		     entry->mode != MODE_SYMLINK && entry->mode != MODE_GITLINK)))
		rc = error_set(err, VCS_ECORRUPT,
			       "the index entry of %.*s has a bad mode or id; `vcs add` it again",
			       SPAN_ARG(entry->path));
	if (rc || promised || entry->mode == MODE_GITLINK)
		return rc;
	rc = odb_exists(repo->odb, &entry->id, err);
	if (rc == VCS_ENOTFOUND)
		return error_set(
			err, VCS_ECORRUPT,
			"the staged blob %s of %.*s is missing; touch the file and `vcs add` it again",
			oid_hex(&entry->id, repo->hash).text, SPAN_ARG(entry->path));
	return rc;
}

static bool lies_below(struct span path, struct span dir)
{
	return path.size > dir.size && span_equal(span_of(path.data, dir.size), dir);
}

static int add_entry(struct index_tree_builder *builder, const struct index_entry *entry,
		     struct vcs_error *err)
{
	struct span path = entry->path;
	int rc = check_entry(builder->repo, entry, err);

	while (!rc && !lies_below(path, builder->levels[builder->depth - 1].path))
		rc = close_level(builder, err);
	for (size_t i = builder->levels[builder->depth - 1].path.size; !rc && i < path.size; i++)
		if (path.data[i] == '/')
			rc = open_level(builder, span_of(path.data, i + 1), err);
	if (!rc)
		append_entry(builder, entry->mode, path, &entry->id);
	return rc;
}

int tree_set_build(struct tree_set *out, const struct vcs_repo *repo, const struct index *index,
		   struct vcs_error *err)
{
	struct index_tree_builder builder = { .set = out, .repo = repo, .index = index };
	int rc = index_check_merged(index, err);

	if (!rc)
		rc = open_level(&builder, span_of(NULL, 0), err);
	for (size_t i = 0; !rc && i < index->count; i++)
		if (!(index->entries[i].flags & INDEX_INTENT_TO_ADD))
			rc = add_entry(&builder, &index->entries[i], err);
	while (!rc && builder.depth)
		rc = close_level(&builder, err);
	free(builder.levels);
	buffer_release(&builder.pending);
	return rc ? rc : buffer_check(&out->bodies, err);
}

int tree_set_store(const struct tree_set *set, struct intake *intake, struct vcs_error *err)
{
	struct span bodies = buffer_span(&set->bodies);
	int rc = 0;

	for (size_t i = 0; !rc && i < set->count; i++) {
		struct object_job job = { VCS_OBJECT_TREE, .id = &set->trees[i].id };

		cursor_take(&job.body, &bodies, set->trees[i].size);
		rc = intake_objects(intake, 0, &job, 1, err);
	}
	return rc;
}

void tree_set_release(struct tree_set *set)
{
	free(set->trees);
	buffer_release(&set->bodies);
	*set = (struct tree_set){ 0 };
}
