#include "objects/convert/state/optional_roots.h"

#include <stdlib.h>

int roots_keep_label(const char **out, struct roots *roots, char *label, struct vcs_error *err)
{
	int rc = string_list_adopt(&roots->labels, label, err);

	*out = rc ? NULL : roots->labels.items[roots->labels.count - 1];
	return rc;
}

int roots_add_optional(struct roots *roots, const struct vcs_oid *id, const char *label,
		       struct vcs_error *err)
{
	bool is_new = false;
	int rc = oid_is_zero(id) ? 0 : oid_set_add(NULL, &is_new, &roots->seen, id, err);

	if (rc || !is_new)
		return rc;
	rc = odb_exists(roots->job->input.source->odb, id, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = ARRAY_RESERVE(roots->optional, roots->optional_capacity, roots->optional_count + 1,
			   err);
	if (!rc)
		roots->optional[roots->optional_count++] =
			(struct pipeline_root){ *id, .label = label };
	return rc;
}

int roots_finish(struct roots *roots, struct vcs_error *err)
{
	int rc = 0;

	roots->first_optional = roots->job->input.root_count;
	for (size_t i = 0; !rc && i < roots->optional_count; i++)
		rc = job_add_root(roots->job, roots->optional[i], err);
	return rc;
}

bool roots_only_optional_are_damaged(const struct roots *roots, const struct job *job)
{
	struct pipeline_input input = job->input;
	struct convert_report unused = { 0 };
	struct pipeline *pipeline = NULL;
	struct pipeline_root *needed;
	struct vcs_error ignored;
	int rc;

	needed = roots->optional_count ? array_new(input.root_count, sizeof(*needed)) : NULL;
	if (!needed)
		return false;
	input.roots = needed;
	input.root_count = 0;
	input.find_ids = NULL;
	for (size_t i = 0; i < job->input.root_count; i++)
		if (i < roots->first_optional || i >= roots->first_optional + roots->optional_count)
			needed[input.root_count++] = job->roots[i];
	rc = pipeline_run(&pipeline, &unused, &input, &ignored);
	pipeline_free(pipeline);
	convert_report_release(&unused);
	free(needed);
	return !rc || rc == VCS_ECHOICE;
}

void roots_release(struct roots *roots)
{
	oid_set_release(&roots->seen);
	free(roots->optional);
	string_list_release(&roots->labels);
	*roots = (struct roots){ 0 };
}

struct vcs_oid find_id_or_pad(const struct job *job, const struct vcs_oid *id)
{
	const struct vcs_hash *to = job->input.options->hash;
	struct vcs_oid new_id;

	if (oid_is_zero(id) || !pipeline_new_or_known_id(&new_id, job->pipeline, id))
		return oid_padded(id, to);
	return new_id;
}
