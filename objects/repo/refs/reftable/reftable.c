#include "objects/repo/refs/reftable/reftable.h"

#include "objects/repo/refs/loose.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/reftable/operations.h"

static int reftable_read(struct ref *out, const struct vcs_repo *repo, const char *name,
			 struct vcs_error *err)
{
	struct reftable_stack stack = { 0 };
	struct path dir, path;
	int rc;

	if (refs_dir_of(&dir, &name, repo, err))
		return VCS_ENOTFOUND;
	if (refname_is_pseudoref(name)) {
		rc = path_join(&path, dir.text, name, err);
		return rc ? rc : loose_ref_read(out, path.text, repo->hash, err);
	}
	rc = reftable_stack_open(&stack, dir.text, repo->hash, err);
	if (!rc)
		rc = reftable_merge_find_ref(out, &stack.merged, name, err);
	reftable_stack_release(&stack);
	return rc;
}

enum scope {
	ALL_REFS,
	SHARED_REFS,
	WORKTREE_REFS
};

static int list_one(struct ref_list *out, struct buffer *name, const struct reftable_merge *merge,
		    enum scope scope, const struct ref_listing *listing, struct vcs_error *err)
{
	struct vcs_error damage;
	const char *text;

	buffer_clear(name);
	buffer_append_span(name, merge->record->key);
	text = buffer_string(name);
	if (name->failed)
		return error_no_memory(err);
	if (scope != ALL_REFS && refname_is_per_worktree(text) != (scope == WORKTREE_REFS))
		return 0;
	if (reftable_collect_ref(out, merge, &damage))
		return ref_listing_report(listing, text, &damage, err);
	return 0;
}

static int list_stack(struct ref_list *out, const char *dir, enum scope scope,
		      const struct ref_listing *listing, struct vcs_error *err)
{
	struct reftable_stack stack = { 0 };
	struct reftable_merge *merge = &stack.merged;
	struct buffer name = { 0 };
	struct vcs_error damage;
	int rc = 0, unreadable = reftable_stack_open(&stack, dir, listing->repo->hash, &damage);

	if (!unreadable)
		unreadable =
			reftable_merge_seek(merge, REFTABLE_REFS, span_of_string("refs/"), &damage);
	while (!rc && !unreadable && merge->record &&
	       span_starts_with(merge->record->key, "refs/")) {
		rc = list_one(out, &name, merge, scope, listing, err);
		if (!rc)
			unreadable = reftable_merge_next(merge, &damage);
	}
	if (unreadable)
		rc = ref_listing_report(listing, "reftable", &damage, err);
	reftable_stack_release(&stack);
	buffer_release(&name);
	return rc;
}

static int reftable_list(struct ref_list *out, const struct ref_listing *listing,
			 struct vcs_error *err)
{
	const struct vcs_repo *repo = listing->repo;
	struct path own;
	int rc;

	if (!repo_is_linked_worktree(repo))
		return list_stack(out, refs_common_dir(repo), ALL_REFS, listing, err);
	rc = list_stack(out, refs_common_dir(repo), SHARED_REFS, listing, err);
	if (!rc)
		rc = refs_work_tree_dir(&own, repo, repo->git_dir, err);
	if (!rc)
		rc = list_stack(out, own.text, WORKTREE_REFS, listing, err);
	ref_list_sort(out);
	return rc;
}

static int reftable_write_initial(const struct vcs_repo *repo, const struct ref_list *refs,
				  struct vcs_error *err)
{
	const struct ref_store store = { .refs = *refs };

	return reftable_write_store(refs_common_dir(repo), true, &store, repo->hash, err);
}

const struct ref_backend reftable_backend = {
	.read = reftable_read,
	.list = reftable_list,
	.write_initial = reftable_write_initial,
	.read_store = reftable_read_store,
	.write_store = reftable_write_store,
	.update = reftable_update,
};
