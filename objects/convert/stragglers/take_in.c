/*
 * The old objects move to a repository under their own hash, which borrows from the backup, and
 * what is new there is converted as an update would do it. Then each file with old ids is replaced
 * under git's lock. Every step can be taken again, and PENDING_DIR stays until the last is done.
 */

#include <stdlib.h>

#include "lib/newfile.h"
#include "objects/convert/fresh.h"
#include "objects/convert/refs/names.h"
#include "objects/convert/refs/rewrite.h"
#include "objects/convert/state/index.h"
#include "objects/convert/stragglers/pending.h"
#include "objects/convert/stragglers/rewrite.h"
#include "objects/repo/idle.h"
#include "objects/repo/modules.h"
#include "objects/repo/refs/packed.h"
#include "objects/repo/refs/update.h"
#include "objects/repo/work_trees.h"
#include "objects/revision/notes/notes_tree.h"

/* Leads from PENDING_DIR back to the repository. */
#define UP_FROM_PENDING "../../../"

struct take_in {
	struct convert_report *report;
	struct vcs_repo *repo;
	struct convert_options options;
	struct stragglers found;

	struct path pending;
	struct vcs_repo *source; /* in @pending */
	struct vcs_repo *backup; /* the newest */
	struct job job;
	struct roots roots;
	struct oid_list fresh;
	struct index *indexes; /* one for each in @found */

	const char *path; /* of the file at hand, within the repository */
	struct buffer old_bytes;
	struct buffer new_bytes;
};

/* The commits of a submodule are in its table, or after an undo in what it has kept. */
static int list_submodules(struct take_in *self, struct vcs_error *err)
{
	struct string_list *out = &self->options.submodules, modules = { 0 };
	int rc = string_list_add(out, self->repo->common_dir, err);

	if (!rc)
		rc = modules_list(&modules, self->repo->common_dir, err);
	for (size_t i = 0; !rc && i < modules.count; i++)
		rc = list_backups(out, modules.items[i], self->found.hash, err);
	string_list_release(&modules);
	return rc;
}

static int open_source(struct take_in *self, struct vcs_error *err)
{
	const struct string_list *backups = &self->found.backups;
	const struct map_set *maps;
	int rc = repo_open(&self->source, self->pending.text, err);

	if (!rc)
		rc = list_submodules(self, err);
	if (!rc)
		rc = repo_maps(&maps, self->repo, err);
	if (!rc)
		rc = map_set_check_sums(maps, err);
	if (rc)
		return rc;
	self->job.known.target_table = map_set_find(maps, self->found.hash);
	rc = job_begin(&self->job, self->source, &self->options, err);
	if (rc || !backups->count)
		return rc;
	/* After an undo, the table is in what was replaced. */
	rc = repo_open(&self->backup, backups->items[backups->count - 1], err);
	if (!rc)
		rc = repo_maps(&maps, self->backup, err);
	if (!rc)
		rc = map_set_check_sums(maps, err);
	if (!rc)
		self->job.known.table = map_set_find(maps, self->repo->hash);
	return rc;
}

static int add_root(struct vcs_oid *id, void *context, struct span ref, struct vcs_error *err)
{
	struct take_in *self = context;
	int rc = 0;

	if (!strcmp(self->path, "shallow"))
		rc = oid_set_add(NULL, NULL, &self->job.shallow, id, err);
	if (!rc)
		rc = roots_add_optional(&self->roots, id, self->path, err);
	if (rc || !ref.size)
		return rc;
	return job_add_root(&self->job, (struct pipeline_root){ *id, .label = self->path }, err);
}

static int rekey_notes(struct vcs_oid *id, const struct take_in *self, struct span name,
		       struct vcs_error *err)
{
	struct ref ref = { .name = string_from_span(name), .id = *id };
	struct ref_list notes = { 0 };
	int rc = ref_list_adopt(&notes, &ref, err);

	if (!rc)
		rc = refs_rewrite(&notes, &self->job, odb_store_path(self->repo->odb, 0), err);
	if (!rc)
		*id = notes.refs[0].id;
	ref_list_release(&notes);
	return rc;
}

/* git could not read packed-refs, so it checked no old value. */
static int warn_if_hiding(const struct take_in *self, const struct vcs_oid *id,
			  struct vcs_error *err)
{
	struct ref packed = { 0 };
	int rc = packed_ref_read(&packed, self->repo, self->path, NULL);

	if (rc || oid_equal(&packed.id, id))
		return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
	return report_warn(self->report, err, "%s: the straggler %s replaces the value %s",
			   self->repo->common_dir, self->path,
			   oid_hex(&packed.id, self->repo->hash).text);
}

static int find_new_id(struct vcs_oid *id, void *context, struct span ref, struct vcs_error *err)
{
	const struct take_in *self = context;
	int rc = 0;

	if (!oid_set_contains(&self->roots.seen, id))
		return error_set(err, VCS_ECONFLICT,
				 "git is still writing to %s; stop it, and run this again",
				 self->path);
	if (span_starts_with(ref_span_in_namespace(ref), NOTES_PREFIX))
		rc = rekey_notes(id, self, ref, err);
	else
		*id = find_id_or_pad(&self->job, id);
	return rc || !span_is(ref, self->path) ? rc : warn_if_hiding(self, id, err);
}

/* Reads the file at hand, and passes its old ids through @translate. */
static int rewrite_file(struct take_in *self, enum straggler_kind kind, id_translator *translate,
			struct vcs_error *err)
{
	const struct id_rewriter rewriter = { self->found.hash, self->repo->hash, translate, self };
	struct path path;
	int rc = path_join(&path, self->repo->common_dir, self->path, err);

	if (!rc)
		rc = file_read(&self->old_bytes, path.text, err);
	return rc ? rc :
		    (kind == STRAGGLER_TEXT ? rewrite_text : rewrite_reftable)(
			    &self->new_bytes, buffer_span(&self->old_bytes), self->path, &rewriter,
			    err);
}

static int read_file(struct take_in *self, enum straggler_kind kind, size_t number,
		     struct vcs_error *err)
{
	struct path prefix;
	int rc;

	if (kind != STRAGGLER_INDEX)
		return rewrite_file(self, kind, add_root, err);
	rc = path_format(&prefix, err, UP_FROM_PENDING "%.*s",
			 (int)(path_in_work_tree(self->path) - self->path), self->path);
	return rc ? rc : state_index_read(&self->indexes[number], &self->roots, prefix.text, err);
}

static int replace_index(struct take_in *self, struct index *index, const char *path,
			 struct vcs_error *err)
{
	struct path dir;
	int rc = file_read(&self->old_bytes, path, err);

	if (!rc)
		rc = pending_keep(self->pending.text, self->path, buffer_span(&self->old_bytes),
				  err);
	if (!rc)
		rc = path_parent(&dir, path, err);
	if (!rc)
		rc = state_index_write(index, &self->job, dir.text, err);
	return rc ? rc : sharing_apply_path(&self->repo->sharing, path, err);
}

/* git appends to a reflog under the lock of its ref, which may be packed and have no directory. */
static int lock_ref_of_log(struct locks *locks, const struct take_in *self, struct vcs_error *err)
{
	const char *name = path_in_work_tree(self->path);
	struct path ref, dir;
	int rc;

	if (!string_starts_with(name, "logs/"))
		return 0;
	rc = path_format(&ref, err, "%s/%.*s%s", self->repo->common_dir, (int)(name - self->path),
			 self->path, name + strlen("logs/"));
	if (!rc)
		rc = path_parent(&dir, ref.text, err);
	if (!rc)
		rc = dir_create_unsynced(dir.text, locks->sharing, err);
	return rc ? rc : locks_take(locks, ref.text, err);
}

static int replace_file(struct take_in *self, enum straggler_kind kind, size_t number,
			struct vcs_error *err)
{
	struct locks locks = { .sharing = &self->repo->sharing, .wait_ms = LOCK_PATIENCE_MS };
	struct path path;
	int rc = path_join(&path, self->repo->common_dir, self->path, err);

	if (rc || kind == STRAGGLER_INDEX)
		return rc ? rc : replace_index(self, &self->indexes[number], path.text, err);
	rc = lock_ref_of_log(&locks, self, err);
	if (!rc)
		rc = locks_take(&locks, path.text, err);
	if (!rc)
		rc = rewrite_file(self, kind, find_new_id, err);
	if (!rc)
		rc = pending_keep(self->pending.text, self->path, buffer_span(&self->old_bytes),
				  err);
	if (!rc)
		rc = file_replace_locked(path.text, buffer_span(&self->new_bytes), locks.sharing,
					 err);
	locks_release(&locks);
	return rc;
}

typedef int file_step(struct take_in *self, enum straggler_kind kind, size_t number,
		      struct vcs_error *err);

static int for_each_file(struct take_in *self, file_step *step, struct vcs_error *err)
{
	int rc = 0;

	for (enum straggler_kind kind = STRAGGLER_TEXT; kind < STRAGGLER_KINDS; kind++) {
		for (size_t i = 0; !rc && i < self->found.paths[kind].count; i++) {
			self->path = self->found.paths[kind].items[i];
			rc = step(self, kind, i, err);
		}
	}
	return rc;
}

static int find_fresh(struct take_in *self, struct vcs_error *err)
{
	struct oid_list stored = { 0 };
	int rc;

	self->roots.job = &self->job;
	self->job.input.sharing = &self->repo->sharing;
	self->job.input.only = &self->fresh;
	self->job.input.converted = self->repo->odb;
	self->indexes = array_new(self->found.paths[STRAGGLER_INDEX].count, sizeof(*self->indexes));
	rc = self->indexes ? for_each_file(self, read_file, err) : error_no_memory(err);
	if (!rc)
		rc = roots_finish(&self->roots, err);
	if (!rc)
		rc = pending_list_objects(&stored, self->source->odb, err);
	if (!rc)
		rc = job_find_fresh(&self->fresh, NULL, &self->job, NULL, &stored, err);
	free(stored.ids);
	return rc;
}

static int convert_objects(struct take_in *self, struct vcs_error *err)
{
	const char *dir = self->repo->common_dir;
	struct convert_report part = { .from = self->found.hash };
	int rc = job_run(&self->job, &part, err);

	if (rc == VCS_ECHOICE && part.unnamed.count)
		rc = error_set(
			err, VCS_ECHOICE,
			"the absent commit %s has no %s name; give --map, --submodule or --missing=pad",
			oid_hex(&part.unnamed.items[0].id, self->found.hash).text,
			self->repo->hash->name);
	if (!rc && convert_report_object_total(&part)) {
		rc = pipeline_write_pack(&part.pack_bytes, self->job.pipeline, dir, NULL, err);
		/* A repository that an undo has restored gets no table for these few. */
		if (!rc && self->job.known.target_table)
			rc = pipeline_write_tables(self->job.pipeline, dir, err);
	}
	if (!rc)
		rc = report_warn_of_gaps(self->report, &part, dir, err);
	convert_report_release(&part);
	self->job.report = self->report; /* for what rewriting the refs has to say */
	return rc;
}

static int rename_replace_ref(const struct take_in *self, const struct ref *ref,
			      struct vcs_error *err)
{
	char *name = ref_new_name(ref->name, &self->job);
	const struct ref_update updates[] = {
		{ .name = name, .new_id = ref->id },
		{ .name = ref->name, .check_old = true, .old_id = ref->id },
	};
	const struct ref_transaction move = { updates, ARRAY_SIZE(updates),
					      .message = "vcs convert --in-place" };
	int rc = name ? 0 : error_no_memory(err);

	if (!rc && strcmp(name, ref->name) != 0)
		rc = refs_update(self->repo, &move, err);
	free(name);
	return rc;
}

/* A replace ref has an old id in its name too. */
static int rename_replace_refs(const struct take_in *self, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = refs_list(&refs, self->repo, err);

	for (size_t i = 0; !rc && i < refs.count; i++)
		if (!refs.refs[i].target)
			rc = rename_replace_ref(self, &refs.refs[i], err);
	ref_list_release(&refs);
	return rc;
}

/* A killed run may have left locks on files that it had finished, and they would stop git. */
static int clear_abandoned_locks(const struct take_in *self, struct vcs_error *err)
{
	const char *common_dir = self->repo->common_dir;
	struct string_list folders = { 0 };
	int rc = work_tree_prefixes(&folders, common_dir, err);

	for (size_t i = 0; !rc && i < self->found.locks.count; i++) {
		struct path parent;

		rc = path_parent(&parent, self->found.locks.items[i], err);
		if (!rc)
			rc = string_list_add(&folders, parent.text, err);
	}
	for (size_t i = 0; !rc && i < folders.count; i++) {
		struct path dir;

		rc = path_join(&dir, common_dir, folders.items[i], err);
		if (!rc)
			lock_clear_abandoned_in(dir.text, ".lock");
	}
	string_list_release(&folders);
	return rc;
}

static int take_in(struct take_in *self, struct vcs_error *err)
{
	const char *dir = self->repo->common_dir;
	struct path kept;
	int rc = idle_check_processes(dir, err);

	if (!rc)
		rc = clear_abandoned_locks(self, err);
	if (!rc)
		rc = pending_fill(&self->pending, self->repo, &self->found, err);
	if (!rc)
		rc = open_source(self, err);
	if (!rc)
		rc = find_fresh(self, err);
	if (!rc)
		rc = convert_objects(self, err);
	if (!rc)
		rc = for_each_file(self, replace_file, err);
	if (!rc)
		rc = rename_replace_refs(self, err);
	if (!rc)
		rc = pending_finish(&kept, self->repo, err);
	if (rc)
		return error_wrap(err, rc, "cannot take in what git wrote to %s under %s", dir,
				  self->found.hash->name);
	return report_warn(
		self->report, err,
		"what git wrote under %s after the conversion is now taken in; the originals are kept in %s",
		self->found.hash->name, kept.text);
}

int stragglers_take_in(struct convert_report *report, struct vcs_repo *repo,
		       const struct convert_options *options, struct vcs_error *err)
{
	struct take_in self = { .report = report, .repo = repo, .options = *options };
	int rc = stragglers_find(&self.found, repo, err);
	bool any = self.found.count || self.found.pending;

	self.options.hash = repo->hash;
	self.options.submodules = (struct string_list){ 0 };
	for (size_t i = 0; !rc && any && i < options->submodules.count; i++)
		rc = string_list_add(&self.options.submodules, options->submodules.items[i], err);
	if (!rc && any)
		rc = take_in(&self, err);
	for (size_t i = 0; self.indexes && i < self.found.paths[STRAGGLER_INDEX].count; i++)
		index_release(&self.indexes[i]);
	free(self.indexes);
	free(self.fresh.ids);
	buffer_release(&self.old_bytes);
	buffer_release(&self.new_bytes);
	roots_release(&self.roots);
	job_release(&self.job);
	repo_free(self.source);
	repo_free(self.backup);
	string_list_release(&self.options.submodules);
	stragglers_release(&self.found);
	return rc;
}
