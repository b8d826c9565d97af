/* Converts the received pack as an update would, into the scratch repository. */

#include <inttypes.h>
#include <stdlib.h>

#include "objects/bridge/import/run.h"
#include "objects/repo/shallow.h"

static const struct {
	const char *phase;
	const char *shown;
} phases[] = {
	{ "Reading the pack", "Receiving objects" },
	{ "Resolving deltas", "Resolving deltas" },
	{ "Reading trees and commits", "Reading trees and commits" },
	{ "Translating trees and commits", "Translating trees and commits" },
	{ "Writing", "Writing objects" },
};

static int report_progress(void *payload, const char *phase, uint64_t done, uint64_t total)
{
	const struct progress *shown = ((struct importer *)payload)->bridge->output.progress;

	for (size_t i = 0; total && i < ARRAY_SIZE(phases); i++)
		if (!strcmp(phase, phases[i].phase))
			return shown->report(shown->payload, phases[i].shown, done, total);
	return 0;
}

static int open_foreign(struct importer *import, struct vcs_error *err)
{
	struct vcs_repo *foreign = &import->foreign;
	struct path objects, packs;
	int rc = path_format(&import->dir, err, "%s/import-%016" PRIx64,
			     import->bridge->view->common_dir, random_u64());

	if (!rc)
		rc = path_join(&objects, import->dir.text, "objects", err);
	if (!rc)
		rc = path_join(&packs, objects.text, "pack", err);
	if (rc)
		return rc;
	*foreign = (struct vcs_repo){ .git_dir = import->dir.text,
				      .common_dir = import->dir.text,
				      .bare = true,
				      .hash = import->bridge->other,
				      .config = import->bridge->repo->config };
	import->empty_tree = empty_tree_id(foreign->hash);
	rc = dir_create_unsynced(packs.text, NULL, err);
	return rc ? rc : odb_open(&foreign->odb, objects.text, foreign->hash, err);
}

static int add_tips(struct importer *import, struct vcs_error *err)
{
	const struct ref_list *tips = import->request->tips;
	struct vcs_oid own;
	int rc = 0;

	for (size_t i = 0; !rc && i < tips->count; i++) {
		const struct ref *tip = &tips->refs[i];

		if (oid_is_zero(&tip->id))
			continue;
		rc = job_add_root(&import->job,
				  (struct pipeline_root){ tip->id, .label = tip->name }, err);
		if (!rc && bridge_own_id(&own, import->bridge, &tip->id) &&
		    odb_exists(import->foreign.odb, &tip->id, NULL))
			rc = oid_set_add(NULL, NULL, &import->outside[VCS_OBJECT_NONE], &tip->id,
					 err);
	}
	return rc;
}

/* The peer may send a commit again whose parents this clone never had. */
static int add_shallow(struct importer *import, struct vcs_error *err)
{
	const struct oid_list *commits = &import->own_shallow.list;
	struct vcs_oid id;
	int rc = 0;

	for (size_t i = 0; !rc && i < commits->count; i++)
		if (bridge_other_id(&id, import->bridge, &commits->ids[i]))
			rc = oid_set_add(NULL, NULL, &import->job.shallow, &id, err);
	return rc;
}

static int name_target(struct path *out, void *import, struct vcs_error *err)
{
	return path_format(out, err, "%s", ((struct importer *)import)->bridge->view->common_dir);
}

static int convert(struct importer *import, const struct received_pack *received,
		   struct vcs_error *err)
{
	struct vcs_repo *view = import->bridge->view;
	struct job *job = &import->job;
	int rc = import_table(&job->known.target_table, import, err);

	if (!rc)
		rc = job_begin(job, &import->foreign, &import->options, err);
	job->modules_of = import->bridge->repo->common_dir;
	job->input.received = received;
	job->input.reachable_only = true;
	job->input.only = import->sent.count ? &import->sent : NULL;
	job->input.converted = view->odb;
	job->input.scratch_dir = import->dir.text;
	job->input.sharing = &view->sharing;
	job->input.find_ids = import_find_gitlinks;
	job->input.make_target = name_target;
	job->input.context = job->input.target_context = import;
	if (!rc)
		rc = add_shallow(import, err);
	if (!rc)
		rc = add_tips(import, err);
	return rc ? rc : job_run(job, &import->report, err);
}

static bool is_all_known(struct importer *import)
{
	const struct ref_list *tips = import->request->tips;
	struct vcs_oid own;

	for (size_t type = 0; type < ARRAY_SIZE(import->outside); type++)
		for (size_t i = 0; i < import->outside[type].list.count; i++)
			if (!bridge_own_id(&own, import->bridge,
					   &import->outside[type].list.ids[i]))
				return false;
	for (size_t i = 0; i < tips->count; i++)
		if (!oid_is_zero(&tips->refs[i].id) &&
		    odb_exists(import->foreign.odb, &tips->refs[i].id, NULL) &&
		    !bridge_own_id(&own, import->bridge, &tips->refs[i].id))
			return false;
	return true;
}

/* What seems to be missing may be an own object that has no pair yet. */
static int convert_or_retry(struct importer *import, const struct received_pack *received,
			    struct vcs_error *err)
{
	int rc = convert(import, received, err);

	if (rc != VCS_ECORRUPT || import->derived_refs || is_all_known(import))
		return rc;
	job_release(&import->job);
	convert_report_release(&import->report);
	import->report = (struct convert_report){ 0 };
	rc = import_derive_refs(import, err);
	return rc ? rc : convert(import, received, err);
}

/* @pair->own is the peer's id. The pipeline has compared that side with the table. */
static int check_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	const struct importer *import = context;
	const struct vcs_hash *other = import->bridge->other;
	struct map_pair recorded;

	if (!map_table_find(&recorded, import->job.known.target_table, MAP_OWN, &pair->other) ||
	    oid_equal(&recorded.other, &pair->own))
		return 0;
	return error_set(
		err, VCS_ECONFLICT,
		"%s translates to %s, which is already paired with %s; a recorded pair never changes",
		oid_hex(&pair->own, other).text, oid_hex(&pair->other, import->options.hash).text,
		oid_hex(&recorded.other, other).text);
}

static int check_result(struct importer *import, struct vcs_error *err)
{
	const struct report_items *verbatim = &import->report.kept_verbatim;
	int rc = import_fsck_judge(import, err);

	if (!rc && import->request->is_push && verbatim->count)
		return error_set(
			err, VCS_EUNSUPPORTED,
			"object %s would not come back from %s byte for byte, as with an id in mixed case; write it anew and push again",
			oid_hex(&verbatim->items[0].id, import->bridge->other).text,
			import->options.hash->name);
	if (!rc && import->job.known.target_table)
		rc = pipeline_each_pair(import->job.pipeline, check_pair, import, err);
	return rc ? rc : import_check_outside(import, err);
}

static int write_result(struct importer *import, struct vcs_error *err)
{
	struct vcs_repo *view = import->bridge->view;
	uint64_t size;
	int rc = pipeline_write_pack(&size, import->job.pipeline, view->common_dir, NULL, err);

	if (!rc)
		rc = pipeline_write_tables(import->job.pipeline, view->common_dir, err);
	return rc ? rc : repo_reopen_maps(view, err);
}

static void pass_on_warnings(const struct importer *import)
{
	const struct convert_report *report = &import->report;

	for (size_t i = 0; i < report->warnings.count; i++)
		bridge_warn(import->bridge, "%s", report->warnings.items[i]);
	if (report->padded.count)
		bridge_warn(import->bridge, "padded the ids of absent commits (%zu, such as %s)",
			    report->padded.count,
			    oid_hex(&report->padded.items[0].id, import->bridge->other).text);
}

static int run(struct importer *import, struct vcs_error *err)
{
	const struct received_pack received = {
		import_find_blob, import_note_link, import,
		"the sender's repository is shallow or damaged, which `git fsck` there will show"
	};
	int rc = bridge_open_scratch(import->bridge, err);

	if (!rc)
		rc = shallow_read(&import->own_shallow, import->bridge->repo, err);
	if (!rc)
		rc = import_fsck_begin(import, err);
	if (!rc)
		rc = open_foreign(import, err);
	if (!rc)
		rc = import_receive(import, err);
	if (!rc)
		rc = convert_or_retry(import, &received, err);
	pass_on_warnings(import);
	if (rc == VCS_ECHOICE && import->report.unnamed.count)
		return import_refuse_unnamed(import, err);
	if (!rc)
		rc = check_result(import, err);
	return rc ? rc : write_result(import, err);
}

int bridge_import(struct bridge *bridge, const struct import_request *request,
		  struct vcs_error *err)
{
	struct importer import = { bridge, request, .options = bridge->options,
				   .lock = PTHREAD_MUTEX_INITIALIZER };
	int rc;

	import.progress = (struct progress){ report_progress, .payload = &import };
	import.options.hash = bridge->repo->hash;
	import.options.progress = bridge->output.progress ? &import.progress : NULL;
	rc = run(&import, err);
	job_release(&import.job);
	convert_report_release(&import.report);
	import_fsck_release(&import.fsck);
	free(import.blobs);
	free(import.sent.ids);
	deriver_release(&import.deriver);
	odb_reader_release(&import.own);
	oid_set_release(&import.own_shallow);
	for (size_t type = 0; type < ARRAY_SIZE(import.outside); type++)
		oid_set_release(&import.outside[type]);
	map_set_free(import.foreign.maps);
	odb_free(import.foreign.odb);
	if (import.foreign.common_dir)
		path_remove_tree(import.dir.text, NULL);
	pthread_mutex_destroy(&import.lock);
	return rc;
}
