#include "objects/convert/state/refs.h"

#include <stdlib.h>

#include "objects/convert/refs/rewrite.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/roots.h"
#include "objects/repo/work_trees.h"

static int set_pseudorefs_apart(struct state_refs *refs, struct vcs_error *err)
{
	struct ref_list *all = &refs->store.refs;
	size_t kept = 0;
	int rc = 0;

	for (size_t i = 0; i < all->count; i++) {
		struct ref *ref = &all->refs[i];

		if (rc || !refname_is_root(ref->name) || !strcmp(ref->name, "HEAD")) {
			all->refs[kept++] = *ref;
			continue;
		}
		rc = ref_list_add(&refs->pseudorefs, ref, err);
		ref_release(ref);
	}
	all->count = kept;
	return rc;
}

/* The notes ref whose log @log is, if that has entries; otherwise NULL. */
static const struct ref *logged_notes(const struct ref_list *refs, const struct reflog *log)
{
	const struct ref *ref = NULL;

	if (log->count && string_starts_with(log->name, "refs/notes/"))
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

int state_refs_read(struct state_refs *out, struct roots *roots, const char *prefix,
		    struct vcs_error *err)
{
	const struct vcs_repo *repo = roots->job->input.source;
	struct ref_store *store = &out->store;
	struct path dir;
	int rc = work_tree_git_dir(&dir, repo->common_dir, prefix, err);

	out->is_common = !*prefix;
	if (!rc)
		rc = ref_store_read(store, dir.text, repo->ref_format, repo->hash, err);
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

int state_refs_write(struct state_refs *refs, const struct job *job, const char *dir,
		     const char *objects_dir, struct vcs_error *err)
{
	struct ref_store *store = &refs->store;
	int rc = rewrite_refs(store, job, objects_dir, err);

	for (size_t i = 0; !rc && i < refs->pseudorefs.count; i++) {
		struct ref ref = refs->pseudorefs.refs[i];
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
	return ref_store_write(dir, refs->is_common, store, job->input.source->ref_format,
			       job->input.options->hash, err);
}

void state_refs_release(struct state_refs *refs)
{
	ref_store_release(&refs->store);
	ref_list_release(&refs->pseudorefs);
}
