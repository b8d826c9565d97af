#include "objects/convert/state/state.h"

#include <stdlib.h>

#include "objects/convert/refs/names.h"
#include "objects/convert/refs/rewrite.h"
#include "objects/convert/state/id_file.h"
#include "objects/convert/state/index.h"
#include "objects/convert/state/kept.h"
#include "objects/convert/state/rerere.h"
#include "objects/convert/state/svn.h"
#include "objects/repo/advice.h"
#include "objects/repo/hashed_files.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/store.h"
#include "objects/repo/roots.h"
#include "objects/repo/server_info.h"
#include "objects/repo/work_trees.h"

struct work_tree {
	struct ref_store store;
	struct ref_list pseudorefs; /* of a reftable; set apart, since their objects may be gone */
	bool is_common;
	struct index index;
};

struct state {
	struct roots roots;
	struct string_list prefixes;
	struct work_tree *work_trees; /* one for each prefix */
	struct string_list file_names;
	struct id_file *files; /* one for each name */
	struct svn_maps svn_maps;
};

static int set_pseudorefs_apart(struct work_tree *work_tree, struct vcs_error *err)
{
	struct ref_list *all = &work_tree->store.refs;
	size_t kept = 0;
	int rc = 0;

	for (size_t i = 0; i < all->count; i++) {
		struct ref *ref = &all->refs[i];

		if (rc || !refname_is_root(ref->name) || !strcmp(ref->name, "HEAD")) {
			all->refs[kept++] = *ref;
			continue;
		}
		rc = ref_list_add(&work_tree->pseudorefs, ref, err);
		ref_release(ref);
	}
	all->count = kept;
	return rc;
}

/* The notes ref whose log @log is, if that has entries; otherwise NULL. */
static const struct ref *logged_notes(const struct ref_list *refs, const struct reflog *log)
{
	const struct ref *ref = NULL;

	if (log->count && ref_name_holds_notes(log->name))
		ref = ref_list_find(refs, log->name);
	return ref && !ref->target ? ref : NULL;
}

/* Converting back drops the commit that re-keyed the notes, and with it the entry for it. */
static void drop_rekey_entry(struct reflog *log, const struct ref_list *refs, const struct job *job)
{
	const struct ref *ref = logged_notes(refs, log);
	struct reflog_entry *last = ref ? &log->entries[log->count - 1] : NULL;

	if (!last || !oid_set_contains(&job->omit, &last->new_id) ||
	    !oid_equal(&last->old_id, &ref->id))
		return;
	free(last->who);
	free(last->message);
	log->count--;
}

/* Its label is the last that was kept. */
static int add_logged(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	struct roots *roots = context;

	return roots_add_optional(roots, id, roots->labels.items[roots->labels.count - 1], err);
}

/* Reads the refs and reflogs of the work tree at @prefix, and adds their roots. */
static int read_refs(struct work_tree *out, struct roots *roots, const char *prefix,
		     struct vcs_error *err)
{
	const struct vcs_repo *repo = roots->job->input.source;
	struct ref_store *store = &out->store;
	struct path dir;
	int rc = work_tree_git_dir(&dir, repo->common_dir, prefix, err);

	out->is_common = !*prefix;
	if (!rc)
		rc = ref_store_read(store, dir.text, repo, err);
	if (!rc)
		rc = set_pseudorefs_apart(out, err);
	if (!rc && out->is_common)
		rc = refs_prepare(&store->refs, roots->job, err);
	if (!rc)
		rc = job_add_refs(roots->job, &store->refs, err);
	for (size_t i = 0; !rc && i < store->logs.count; i++) {
		struct reflog *log = &store->logs.logs[i];

		drop_rekey_entry(log, &store->refs, roots->job);
		rc = string_list_adopt(&roots->labels,
				       string_format("the reflog of %s%s", prefix, log->name), err);
		if (!rc)
			rc = reflog_each_root(log, add_logged, roots, err);
	}
	for (size_t i = 0; !rc && i < out->pseudorefs.count; i++)
		rc = roots_add_optional(roots, &out->pseudorefs.refs[i].id,
					out->pseudorefs.refs[i].name, err);
	return rc;
}

static int translate_log(struct reflog *log, const struct job *job, struct vcs_error *err)
{
	char *name = ref_new_name(log->name, job);

	if (!name)
		return error_no_memory(err);
	free(log->name);
	log->name = name;
	for (size_t i = 0; i < log->count; i++) {
		log->entries[i].old_id = find_id_or_pad(job, &log->entries[i].old_id);
		log->entries[i].new_id = find_id_or_pad(job, &log->entries[i].new_id);
	}
	return 0;
}

static int compare_logs(const void *a, const void *b)
{
	return strcmp(((const struct reflog *)a)->name, ((const struct reflog *)b)->name);
}

/* Like the commit, the entry copies its identity from the one before it. */
static int log_rekeying(struct reflog *log, const struct ref *before, const struct ref *after,
			const struct job *job, struct vcs_error *err)
{
	const struct reflog_entry *last = &log->entries[log->count - 1];
	struct reflog_entry entry = {
		.old_id = find_id_or_pad(job, &before->id),
		.new_id = after->id,
		.update_index = last->update_index ? last->update_index + 1 : 0,
	};

	if (oid_equal(&entry.old_id, &entry.new_id))
		return 0;
	entry.message =
		string_format("vcs: re-key notes from %s to %s", job->input.source->hash->name,
			      job->input.options->hash->name);
	entry.who = entry.message ? strdup(last->who) : NULL;
	return reflog_adopt(log, entry, err);
}

static int rewrite_refs(struct ref_store *store, const struct job *job, const char *objects_dir,
			struct vcs_error *err)
{
	struct ref_list notes = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < store->logs.count; i++) {
		const struct ref *ref = logged_notes(&store->refs, &store->logs.logs[i]);

		if (ref)
			rc = ref_list_add(&notes, ref, err);
	}
	if (!rc)
		rc = refs_rewrite(&store->refs, job, objects_dir, err);
	for (size_t i = 0; !rc && i < store->logs.count; i++) {
		struct reflog *log = &store->logs.logs[i];
		const struct ref *before = logged_notes(&notes, log);
		const struct ref *after = logged_notes(&store->refs, log);

		rc = translate_log(log, job, err);
		if (!rc && before && after)
			rc = log_rekeying(log, before, after, job, err);
	}
	ref_list_release(&notes);
	return rc;
}

/* Translates the refs and reflogs, and writes them into the work tree's new directory @dir. */
static int write_refs(struct work_tree *work_tree, const struct job *job, const char *dir,
		      const char *objects_dir, struct vcs_error *err)
{
	struct ref_store *store = &work_tree->store;
	int rc = rewrite_refs(store, job, objects_dir, err);

	for (size_t i = 0; !rc && i < work_tree->pseudorefs.count; i++) {
		struct ref ref = work_tree->pseudorefs.refs[i];
		struct vcs_oid converted;

		ref.peeled = (struct vcs_oid){ { 0 } };
		if (pipeline_new_id(&converted, job->pipeline, &ref.id))
			ref.peeled = pipeline_new_peeled(job->pipeline, &ref.id);
		ref.id = find_id_or_pad(job, &ref.id);
		rc = ref_list_add(&store->refs, &ref, err);
	}
	if (rc)
		return rc;
	ref_list_sort(&store->refs);
	if (store->logs.count)
		qsort(store->logs.logs, store->logs.count, sizeof(*store->logs.logs), compare_logs);
	return ref_store_write(dir, work_tree->is_common, store, job->input.source->ref_format,
			       job->input.options->hash, err);
}

static int list_files(struct state *state, const char *common_dir, struct vcs_error *err)
{
	int rc = work_tree_prefixes(&state->prefixes, common_dir, err);

	for (size_t i = 0; !rc && i < state->prefixes.count; i++)
		rc = hashed_files_list_text(&state->file_names, common_dir,
					    state->prefixes.items[i], err);
	if (rc)
		return rc;
	state->work_trees = array_new(state->prefixes.count, sizeof(*state->work_trees));
	state->files = array_new(state->file_names.count, sizeof(*state->files));
	return state->work_trees && state->files ? 0 : error_no_memory(err);
}

static int read_work_tree(struct work_tree *out, struct convert_report *report, struct roots *roots,
			  const char *prefix, struct vcs_error *err)
{
	int rc = read_refs(out, roots, prefix, err);

	for (size_t i = 0; !rc && i < out->store.refs.count; i++)
		report->refs += string_starts_with(out->store.refs.refs[i].name, "refs/");
	return rc ? rc : state_index_read(&out->index, roots, prefix, err);
}

int state_read(struct state **out, struct convert_report *report, struct job *job,
	       struct vcs_error *err)
{
	struct state *state = calloc(1, sizeof(*state));
	int rc;

	*out = NULL;
	if (!state)
		return error_no_memory(err);
	state->roots.job = job;
	rc = list_files(state, job->input.source->common_dir, err);
	for (size_t i = 0; !rc && i < state->prefixes.count; i++)
		rc = read_work_tree(&state->work_trees[i], report, &state->roots,
				    state->prefixes.items[i], err);
	for (size_t i = 0; !rc && i < state->file_names.count; i++)
		rc = id_file_read(&state->files[i], report, &state->roots,
				  state->file_names.items[i], err);
	if (!rc)
		rc = svn_maps_read(&state->svn_maps, report, &state->roots, err);
	if (!rc)
		rc = roots_finish(&state->roots, err);
	if (rc)
		state_free(state);
	else
		*out = state;
	return rc;
}

int state_explain_failure(int rc, const struct state *state, const struct job *job,
			  struct vcs_error *err)
{
	if (rc != VCS_ECORRUPT || !roots_only_optional_are_damaged(&state->roots, job))
		return rc;
	return error_wrap(
		err, rc,
		"the refs and the index are whole, but a reflog, a pseudoref such as ORIG_HEAD or FETCH_HEAD, or a graft leads to damaged history. "
		"To do without it, %s out of the repository. The damage",
		advice_for(
			job->input.source->hash,
			"run `git reflog expire --stale-fix --expire=never --expire-unreachable=never --all`, which drops for good each reflog entry and stash that leads there; if that is not enough, move the pseudoref or graft",
			"move the reflog's file under logs/, the pseudoref or the graft"));
}

static int write_work_tree(struct work_tree *work_tree, const struct job *job, const char *dir,
			   const char *prefix, struct vcs_error *err)
{
	struct path own_dir, objects_dir;
	int rc = path_join(&objects_dir, dir, "objects", err);

	if (!rc)
		rc = work_tree_git_dir(&own_dir, dir, prefix, err);
	if (!rc)
		rc = dir_create(own_dir.text, err);
	if (!rc)
		rc = write_refs(work_tree, job, own_dir.text, objects_dir.text, err);
	return rc ? rc : state_index_write(&work_tree->index, job, own_dir.text, err);
}

static int write_shallow(const struct job *job, const char *dir, struct vcs_error *err)
{
	const struct vcs_repo target = { .common_dir = (char *)dir,
					 .hash = job->input.options->hash };

	return job_write_shallow(job, &target, err);
}

int state_write(struct state *state, const struct job *job, const char *dir, struct vcs_error *err)
{
	int rc = kept_packs_write(job, dir, err);

	if (!rc)
		rc = write_shallow(job, dir, err);
	for (size_t i = 0; !rc && i < state->prefixes.count; i++)
		rc = write_work_tree(&state->work_trees[i], job, dir, state->prefixes.items[i],
				     err);
	for (size_t i = 0; !rc && i < state->file_names.count; i++)
		rc = id_file_write(&state->files[i], job, dir, err);
	if (!rc)
		rc = svn_maps_write(&state->svn_maps, job, dir, err);
	if (!rc)
		rc = server_info_write(dir, job->input.source->common_dir,
				       &state->work_trees[0].store.refs, job->input.options->hash,
				       err);
	return rc ? rc : rerere_write(job, &state->prefixes, dir, err);
}

void state_free(struct state *state)
{
	if (!state)
		return;
	for (size_t i = 0; state->work_trees && i < state->prefixes.count; i++) {
		ref_store_release(&state->work_trees[i].store);
		ref_list_release(&state->work_trees[i].pseudorefs);
		index_release(&state->work_trees[i].index);
	}
	for (size_t i = 0; state->files && i < state->file_names.count; i++)
		id_file_release(&state->files[i]);
	svn_maps_release(&state->svn_maps);
	free(state->work_trees);
	free(state->files);
	string_list_release(&state->prefixes);
	string_list_release(&state->file_names);
	roots_release(&state->roots);
	free(state);
}
