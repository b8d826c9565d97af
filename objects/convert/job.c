#include "objects/convert/job.h"

#include <stdlib.h>

#include "lib/file.h"
#include "objects/convert/reference.h"
#include "objects/repo/advice.h"
#include "objects/repo/shallow.h"

int job_begin(struct job *job, struct vcs_repo *source, const struct convert_options *options,
	      struct vcs_error *err)
{
	int rc = shallow_read(&job->shallow, source, err);

	job->modules_of = source->common_dir;
	job->input = (struct pipeline_input){
		.source = source,
		.options = options,
		.omit = &job->omit,
		.shallow = &job->shallow,
		.known = &job->known,
		.find_ids = submodule_find_ids,
		.context = job,
		.scratch_dir = temporary_dir(),
	};
	return rc ? rc : known_ids_load(&job->known, source, options, err);
}

int job_add_root(struct job *job, struct pipeline_root root, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(job->roots, job->root_capacity, job->input.root_count + 1, err);

	if (!rc)
		job->roots[job->input.root_count++] = root;
	return rc;
}

int job_add_refs(struct job *job, const struct ref_list *refs, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < refs->count; i++) {
		const struct ref *ref = &refs->refs[i];

		if (!ref->target)
			rc = job_add_root(
				job, (struct pipeline_root){ ref->id, .label = ref->name }, err);
	}
	return rc;
}

int job_run(struct job *job, struct convert_report *report, struct vcs_error *err)
{
	int rc = job->reference ? reference_narrow(job, report, err) : 0;

	job->input.roots = job->roots;
	job->report = report;
	return rc ? rc : pipeline_run(&job->pipeline, report, &job->input, err);
}

int job_write_shallow(const struct job *job, const struct vcs_repo *target, struct vcs_error *err)
{
	struct oid_list commits = { 0 };
	struct vcs_oid id;
	int rc = 0;

	for (size_t i = 0; !rc && i < job->shallow.list.count; i++)
		if (pipeline_new_id(&id, job->pipeline, &job->shallow.list.ids[i]))
			rc = oid_list_add(&commits, &id, err);
	if (!rc && commits.count)
		rc = shallow_write(target, &commits, err);
	free(commits.ids);
	return rc;
}

void job_release(struct job *job)
{
	pipeline_free(job->pipeline);
	reference_free(job->reference);
	free(job->roots);
	known_ids_release(&job->known);
	oid_set_release(&job->omit);
	oid_set_release(&job->shallow);
	*job = (struct job){ 0 };
}

int each_own_object(struct odb *odb, oid_visitor *visit, void *context, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc = odb_list_packs(&packs, &count, odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < count && !packs[i].store; i++) {
		for (uint32_t at = 0; !rc && at < packs[i].pack->count; at++) {
			struct vcs_oid id =
				oid_from_raw(pack_id_at(packs[i].pack, at), odb_hash(odb));

			rc = visit(context, &id, err);
		}
	}
	free(packs);
	return rc ? rc : odb_each_loose(odb, 0, visit, context, err);
}

int report_unseen_objects(struct convert_report *report, const struct vcs_repo *source,
			  struct vcs_error *err)
{
	const struct string_list *missing = odb_missing_alternates(source->odb);
	struct string_list packs = { 0 };
	int rc = odb_list_unindexed_packs(&packs, source->odb, 0, err);

	for (size_t i = 0; !rc && i < packs.count; i++)
		rc = report_warn_as(
			report, WARNING_URGENT, err,
			"%s has no index, so its objects are not converted; `%s index-pack` makes one",
			packs.items[i], advice_for(source->hash, "git", "vcs"));
	for (size_t i = 0; !rc && i < missing->count; i++)
		rc = report_warn(report, err, "the alternate %s is not there", missing->items[i]);
	string_list_release(&packs);
	return rc;
}
