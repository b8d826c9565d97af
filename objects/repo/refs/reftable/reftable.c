#include "objects/repo/refs/reftable/reftable.h"

#include <stdlib.h>
#include <unistd.h>

#include "objects/repo/refs/loose.h"
#include "objects/repo/refs/name.h"

static int check_name(struct span name, const struct reftable_merge *merge, struct vcs_error *err)
{
	if (refname_is_valid(name))
		return 0;
	return error_set(err, VCS_ECORRUPT, "%s: '%.*s' is not a valid ref name",
			 merge->source->name, SPAN_ARG(name));
}

/* Appends the ref that @merge is at. A bad name or value is VCS_ECORRUPT. */
static int reftable_collect_ref(struct ref_list *out, const struct reftable_merge *merge,
				struct vcs_error *err)
{
	struct ref ref = { 0 };
	int rc = check_name(merge->record->key, merge, err);

	if (rc)
		return rc;
	rc = reftable_decode_ref(&ref, merge->record, merge->source->hash, err);
	if (rc)
		return error_wrap(err, rc, "%s", merge->source->name);
	ref.name = string_from_span(merge->record->key);
	return ref_list_adopt(out, &ref, err);
}

static int read_refs(struct ref_list *out, struct reftable_merge *merge, struct vcs_error *err)
{
	int rc = reftable_merge_seek(merge, REFTABLE_REFS, span_of_string(""), err);

	while (!rc && merge->record) {
		rc = reftable_collect_ref(out, merge, err);
		if (!rc)
			rc = reftable_merge_next(merge, err);
	}
	return rc;
}

static int read_log(struct reflog *log, struct reftable_merge *merge, struct vcs_error *err)
{
	int rc = check_name(span_of_string(log->name), merge, err);

	while (!rc && reftable_merge_is_in_log(merge, log->name)) {
		if (!reftable_log_is_marker(merge->record, merge->source->hash))
			rc = reftable_decode_log(log, merge->record, merge->source->hash, err);
		if (!rc)
			rc = reftable_merge_next(merge, err);
	}
	/* They are stored newest first. */
	for (size_t i = 0; i < log->count / 2; i++) {
		struct reflog_entry newer = log->entries[i];

		log->entries[i] = log->entries[log->count - 1 - i];
		log->entries[log->count - 1 - i] = newer;
	}
	return rc;
}

static int read_logs(struct reflog_list *out, struct reftable_merge *merge, struct vcs_error *err)
{
	int rc = reftable_merge_seek(merge, REFTABLE_LOGS, span_of_string(""), err);

	while (!rc && merge->record) {
		struct reflog *log;

		rc = reflog_list_add(&log, out, reftable_log_name(merge->record), err);
		if (!rc)
			rc = read_log(log, merge, err);
	}
	return rc;
}

int reftable_read_store(struct ref_store *out, const char *dir, const struct vcs_hash *hash,
			struct vcs_error *err)
{
	struct reftable_stack stack = { 0 };
	int rc = reftable_stack_open(&stack, dir, hash, err);

	if (!rc)
		rc = read_refs(&out->refs, &stack.merged, err);
	if (!rc)
		rc = read_logs(&out->logs, &stack.merged, err);
	reftable_stack_release(&stack);
	return rc;
}

struct numbered_store {
	const struct ref_store *store;
	uint64_t first_index;
	/* For the entries of all logs in turn. */
	uint64_t *indexes;
	size_t count;
	size_t capacity;
};

/* An entry keeps its update index if it has one and the order allows it. */
static int number_entries(uint64_t *highest, struct numbered_store *numbered, struct vcs_error *err)
{
	const struct reflog_list *logs = &numbered->store->logs;

	for (size_t i = 0; i < logs->count; i++) {
		const struct reflog *log = &logs->logs[i];
		uint64_t index = numbered->first_index;
		int rc = ARRAY_RESERVE(numbered->indexes, numbered->capacity,
				       numbered->count + log->count, err);

		if (rc)
			return rc;
		for (size_t j = 0; j < log->count; j++, index++) {
			index = MAX_OF(index, log->entries[j].update_index);
			*highest = MAX_OF(*highest, index);
			numbered->indexes[numbered->count++] = index;
		}
	}
	return 0;
}

static int add_store(void *context, struct reftable_writer *writer, struct vcs_error *err)
{
	const struct numbered_store *numbered = context;
	const struct ref_store *store = numbered->store;
	size_t done = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < store->refs.count; i++)
		rc = reftable_add_ref(writer, store->refs.refs[i].name, &store->refs.refs[i], err);
	for (size_t i = 0; !rc && i < store->logs.count; i++) {
		const struct reflog *log = &store->logs.logs[i];

		if (!log->count)
			rc = reftable_add_log(writer, log->name, numbered->first_index, NULL, err);
		for (size_t j = log->count; !rc && j--;)
			rc = reftable_add_log(writer, log->name, numbered->indexes[done + j],
					      &log->entries[j], err);
		done += log->count;
	}
	return rc;
}

static int write_stub(const char *dir, const char *name, const char *text, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (!rc && path_is_directory(path.text) && rmdir(path.text))
		rc = error_from_errno(err, "cannot remove the directory %s", path.text);
	return rc ? rc : file_replace(path.text, span_of_string(text), err);
}

/* They let any git recognise the directory, and stop one that would write loose refs into it. */
static int write_stubs(const char *dir, struct vcs_error *err)
{
	struct path refs;
	int rc = path_join(&refs, dir, "refs", err);

	if (!rc)
		rc = dir_create(refs.text, err);
	if (!rc)
		rc = write_stub(refs.text, "heads", "this repository uses the reftable format\n",
				err);
	return rc ? rc : write_stub(dir, "HEAD", "ref: refs/heads/.invalid\n", err);
}

int reftable_write_store(const char *dir, UNUSED bool is_common, const struct ref_store *store,
			 const struct vcs_hash *hash, struct vcs_error *err)
{
	struct reftable_stack stack = { 0 };
	struct numbered_store numbered = { .store = store };
	struct reftable_source source = { .hash = hash, .fill = add_store, .context = &numbered };
	int rc = reftable_stack_lock(&stack, dir, hash, err);

	if (!rc)
		rc = reftable_stack_next_index(&numbered.first_index, &stack, err);
	source.min_update_index = source.max_update_index = numbered.first_index;
	if (!rc)
		rc = number_entries(&source.max_update_index, &numbered, err);
	if (!rc)
		rc = reftable_stack_stage(&stack, stack.count, &source, err);
	if (!rc)
		rc = reftable_stack_commit(&stack, err);
	reftable_stack_release(&stack);
	free(numbered.indexes);
	return rc ? rc : write_stubs(dir, err);
}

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

static int read_store_of(struct ref_store *out, const char *dir, const struct vcs_repo *repo,
			 struct vcs_error *err)
{
	return reftable_read_store(out, dir, repo->hash, err);
}

const struct ref_backend reftable_backend = {
	.read = reftable_read,
	.list = reftable_list,
	.write_initial = reftable_write_initial,
	.read_store = read_store_of,
	.write_store = reftable_write_store,
	.update = reftable_update,
};
