#include "objects/convert/copy.h"

#include <stdlib.h>

#include "lib/newfile.h"
#include "objects/convert/advice/checks.h"
#include "objects/convert/job.h"
#include "objects/convert/pipeline/measure.h"
#include "objects/convert/pipeline/promised.h"
#include "objects/convert/preserve/preserve.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/reference.h"
#include "objects/convert/refs/rewrite.h"
#include "objects/convert/staging.h"
#include "objects/convert/swap_watch.h"
#include "objects/convert/update/record.h"
#include "objects/repo/advice.h"
#include "objects/repo/config/config.h"
#include "objects/repo/config/edit.h"
#include "objects/repo/create.h"
#include "objects/repo/format.h"

struct copy {
	const struct convert_options *options;
	struct convert_report *report;
	struct vcs_repo *source;
	struct swap_watch watch;
	struct ref_list refs;
	struct job job;
	struct staging staging;
	struct sharing sharing; /* the result's */
};

static const struct {
	const char *path; /* in the common directory */
	const char *what;
	bool is_preserved;
} belongings[] = {
	{ "index", "the index", false },
	{ "logs", "reflogs", false },
	{ "logs/refs/stash", "all stashes but the newest", false },
	{ "worktrees", "linked work trees", false },
	{ "modules", "submodule repositories", false },
	{ "hooks", "hooks", true },
	{ "info/grafts", "grafts", false },
	{ "info/attributes", "info/attributes", true },
	{ "annex/objects", "git-annex's content", true },
	{ "lfs", "LFS objects", true },
	{ "MERGE_HEAD", "a merge in progress", false },
};

/* A directory counts only if it holds more than git's templates put there. */
static int holds_anything(bool *out, const char *path, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = path_is_directory(path) ? dir_list(&names, path, err) : 0;

	*out = path_is_file(path);
	for (size_t i = 0; i < names.count; i++)
		*out = *out || !string_ends_with(names.items[i], ".sample");
	string_list_release(&names);
	return rc;
}

/* The rest is what any `git init` writes. */
static bool has_own_settings(const struct config *config)
{
	for (size_t i = 0; i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];

		if (entry->scope == CONFIG_LOCAL && !string_starts_with(entry->key, "core.") &&
		    !string_starts_with(entry->key, "extensions."))
			return true;
	}
	return false;
}

/* Names what @source holds that a bare copy will not. */
static int report_left_behind(struct convert_report *report, const struct vcs_repo *source,
			      bool preserve, struct vcs_error *err)
{
	struct string_list *list = &report->left_behind;
	int rc = source->work_tree ? string_list_add(list, "the work tree", err) : 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(belongings); i++) {
		struct path path;
		bool held = false;

		rc = path_join(&path, source->common_dir, belongings[i].path, err);
		if (!rc)
			rc = holds_anything(&held, path.text, err);
		if (!rc && held && !(preserve && belongings[i].is_preserved))
			rc = string_list_add(list, belongings[i].what, err);
	}
	if (!rc && !preserve && has_own_settings(source->config))
		rc = string_list_add(list, "config, and so remotes", err);
	return rc;
}

static int ref_is_carried(bool *carried, const struct ref *old, const struct ref_list *refs,
			  const struct job *job, struct vcs_error *err)
{
	char *name = ref_new_name(old->name, job);
	char *target = old->target ? ref_new_name(old->target, job) : NULL;
	int rc = name && (target || !old->target) ? 0 : error_no_memory(err);
	const struct ref *new = rc ? NULL : ref_list_find(refs, name);
	struct map_pair pair;

	if (!new || target || new->target)
		*carried = new &&target &&new->target && !strcmp(target, new->target);
	else
		*carried = map_table_find(&pair, job->known.target_table, MAP_OTHER, &old->id) &&
			   oid_equal(&pair.own, &new->id);
	free(name);
	free(target);
	return rc;
}

/* The refs of @target, without the commits that re-keyed its notes. */
static int read_result(struct ref_list *out, const struct copy *copy, struct vcs_repo *target,
		       struct vcs_error *err)
{
	const struct convert_options back = { .hash = copy->source->hash };
	struct convert_report unused = { 0 };
	struct job job = { 0 };
	int rc = refs_choose(out, NULL, &unused, target, &back, err);

	if (!rc)
		rc = job_begin(&job, target, &back, err);
	if (!rc)
		rc = refs_prepare(out, &job, err);
	job_release(&job);
	return rc;
}

/* Whether @target is what this very conversion would make. */
static int compare_with_result(bool *same, struct copy *copy, struct vcs_repo *target,
			       struct vcs_error *err)
{
	const struct map_table *table;
	struct ref_list refs = { 0 };
	const struct map_set *maps;
	int rc = repo_maps(&maps, target, err);

	table = rc ? NULL : map_set_find(maps, copy->source->hash);
	if (!table || target->hash != copy->options->hash)
		return rc;
	copy->job.known.target_table = table;
	rc = read_result(&refs, copy, target, err);
	*same = !rc && refs.count == copy->refs.count;
	for (size_t i = 0; !rc && *same && i < refs.count; i++)
		rc = ref_is_carried(same, &copy->refs.refs[i], &refs, &copy->job, err);
	copy->job.known.target_table = NULL;
	ref_list_release(&refs);
	return rc;
}

static int accept_if_finished(struct copy *copy, const char *destination, struct vcs_error *err)
{
	struct vcs_repo *target = NULL;
	bool same = false;
	int rc = repo_open(&target, destination, err);

	if (!rc && (!copy->options->preserve || preserve_brought(target->common_dir, "config")))
		rc = compare_with_result(&same, copy, target, err);
	repo_free(target);
	if (same)
		copy->report->status = CONVERT_ALREADY_DONE;
	if (same && !copy->options->dry_run)
		staging_tidy(&copy->staging);
	if (same || rc == VCS_ENOMEM)
		return rc;
	return error_set(
		err, VCS_EEXISTS,
		"%s exists and is not empty; choose another destination, or bring an earlier conversion level with `vcs convert --update`",
		destination);
}

static int check_apart(const struct copy *copy, const char *destination, struct vcs_error *err)
{
	const char *path = copy->staging.destination.text, *common_dir = copy->source->common_dir;

	if (string_starts_with(path, common_dir) && path[strlen(common_dir)] == '/')
		return error_set(
			err, VCS_EINVALID,
			"%s is inside the source repository %s; choose a destination outside it",
			destination, common_dir);
	return 0;
}

/* The source's setting is carried into a directory that has been prepared for a group. */
static int carry_shared_repository(const struct copy *copy, struct vcs_error *err)
{
	static const char key[] = "core.sharedrepository";
	const struct config_entry *entry = config_find(copy->source->config, key);
	struct buffer text = { 0 };
	struct stat prepared;
	struct path path;
	int rc;

	if (!entry || stat(copy->staging.destination.text, &prepared) ||
	    !(prepared.st_mode & (S_IWGRP | S_ISGID)))
		return 0;
	rc = path_join(&path, copy->staging.dir.text, "config", err);
	if (!rc)
		rc = file_read(&text, path.text, err);
	if (!rc)
		rc = config_text_set(&text, path.text, key, entry->value ? entry->value : "true",
				     err);
	if (!rc)
		rc = file_replace(path.text, buffer_span(&text), err);
	buffer_release(&text);
	return rc;
}

static int make_target(struct path *common_dir, void *context, struct vcs_error *err)
{
	struct copy *copy = context;
	const struct repo_layout layout = { .hash = copy->options->hash,
					    .bare = true,
					    .branch = "main" };
	int rc = staging_open(&copy->staging, err);

	*common_dir = copy->staging.dir;
	if (!rc)
		rc = repo_create(common_dir->text, &layout, err);
	return rc ? rc : carry_shared_repository(copy, err);
}

static int convert_objects(struct copy *copy, struct vcs_error *err)
{
	struct job *job = &copy->job;
	int rc;

	job->input.reachable_only = refs_are_filtered(copy->options);
	if (!copy->options->dry_run) {
		job->input.scratch_dir = copy->staging.existing.text;
		job->input.make_target = make_target;
		job->input.target_context = copy;
	}
	rc = job_add_refs(job, &copy->refs, err);
	return rc ? rc : job_run(job, copy->report, err);
}

static int write_refs(struct copy *copy, const struct vcs_repo *target, struct vcs_error *err)
{
	int rc = refs_rewrite(&copy->refs, &copy->job, odb_store_path(target->odb, 0), err);

	if (!rc)
		rc = refs_write_initial(target, &copy->refs, err);
	return rc ? rc :
		    update_record_write(target, copy->source->hash, copy->options, &copy->refs,
					NULL, err);
}

static int write_shallow_and_refs(void *context, struct vcs_error *err)
{
	struct copy *copy = context;
	struct vcs_repo *target = NULL;
	int rc = repo_open(&target, copy->staging.dir.text, err);

	if (!rc) {
		copy->sharing = target->sharing;
		copy->sharing.check = NULL;
		rc = job_write_shallow(&copy->job, target, err);
	}
	if (!rc)
		rc = write_refs(copy, target, err);
	repo_free(target);
	return rc;
}

static int write_tables(void *context, struct vcs_error *err)
{
	struct copy *copy = context;

	return pipeline_write_tables(copy->job.pipeline, copy->staging.dir.text, err);
}

static int borrow_from_reference(const struct copy *copy, struct vcs_error *err)
{
	const struct staging *staging = &copy->staging;
	int rc = reference_write_alternates(copy->job.reference, staging->dir.text, ALTERNATES,
					    staging->destination.text, err);

	return rc ? rc : reference_lend_tables(copy->job.reference, staging->dir.text, err);
}

static int write_repository(struct copy *copy, struct vcs_error *err)
{
	const struct side_job tables = { write_tables, copy, NULL };
	const struct side_job rest = { write_shallow_and_refs, copy, &tables };
	int rc = pipeline_write_pack(&copy->report->pack_bytes, copy->job.pipeline,
				     copy->staging.dir.text, &rest, err);

	if (!rc && copy->job.reference)
		rc = borrow_from_reference(copy, err);
	if (!rc)
		rc = carry_promisor_remotes(copy->job.pipeline, copy->staging.dir.text, err);
	if (!rc)
		rc = staging_share(&copy->staging, copy->sharing, err);
	if (!rc && copy->options->preserve)
		rc = preserve_fill(copy->report, copy->source, &copy->staging, &copy->refs, false,
				   err);
	if (!rc)
		rc = swap_watch_check(&copy->watch, 0, err);
	if (!rc)
		copy->watch.repo = NULL; /* a swap from now on takes nothing from the result */
	if (!rc)
		rc = staging_publish(&copy->staging, err);
	if (!rc && copy->options->preserve)
		rc = preserve_check_includes(copy->report, copy->source,
					     copy->staging.destination.text, err);
	return rc;
}

static int measure_repository(struct copy *copy, struct vcs_error *err)
{
	int rc = refs_rewrite(&copy->refs, &copy->job, NULL, err);

	/* The update record has them too. */
	copy->report->disk_bytes += 2 * measure_refs(&copy->refs, copy->options->hash);
	if (!rc)
		rc = pipeline_measure(copy->report, copy->job.pipeline, err);
	if (!rc && copy->options->preserve)
		rc = preserve_fill(copy->report, copy->source, &copy->staging, &copy->refs, true,
				   err);
	return rc;
}

int convert_refuse_same_hash(const char *source, const struct vcs_hash *hash, struct vcs_error *err)
{
	return error_set(err, VCS_EINVALID, "%s already uses %s; `%s` copies it", source,
			 hash->name, advice_for(hash, "git clone --mirror", "cp -a"));
}

static int run(struct copy *copy, const char *source, const char *destination,
	       struct vcs_error *err)
{
	const struct convert_options *options = copy->options;
	bool vacant = false;
	int rc = repo_open(&copy->source, source, err);

	if (rc)
		return rc;
	swap_watch_begin(&copy->watch, copy->source);
	copy->report->from = copy->source->hash;
	if (copy->source->hash == options->hash)
		return convert_refuse_same_hash(source, options->hash, err);
	rc = reference_open(&copy->job.reference, copy->report, copy->source, options, err);
	/* Refs are read before objects are listed, so that nothing they point to can be too new. */
	if (!rc)
		rc = refs_choose(&copy->refs, NULL, copy->report, copy->source, options, err);
	if (!rc)
		rc = job_begin(&copy->job, copy->source, options, err);
	if (!rc)
		rc = refs_prepare(&copy->refs, &copy->job, err);
	if (!rc)
		rc = staging_plan(&vacant, &copy->staging, destination, err);
	if (!rc && !vacant)
		return accept_if_finished(copy, destination, err);
	if (!rc)
		rc = check_apart(copy, destination, err);
	if (!rc && !options->dry_run)
		rc = staging_check_writable(&copy->staging, err);
	if (!rc)
		rc = report_left_behind(copy->report, copy->source, options->preserve, err);
	if (!rc)
		rc = report_unseen_objects(copy->report, copy->source, err);
	if (!rc)
		rc = convert_objects(copy, err);
	if (!rc && git_knows(options->hash))
		rc = advise_on_annex(copy->report, &copy->job, err);
	if (rc)
		return rc;
	return options->dry_run ? measure_repository(copy, err) : write_repository(copy, err);
}

int convert_copy(struct convert_report *report, const char *source, const char *destination,
		 const struct convert_options *options, struct vcs_error *err)
{
	struct copy copy = { .options = options, .report = report };
	int rc;

	report->status = options->dry_run ? CONVERT_DRY_RUN : CONVERT_DONE;
	report->to = options->hash;
	rc = run(&copy, source, destination, err);
	rc = swap_watch_check(&copy.watch, rc, err);
	staging_release(&copy.staging);
	job_release(&copy.job);
	ref_list_release(&copy.refs);
	repo_free(copy.source);
	return rc;
}
