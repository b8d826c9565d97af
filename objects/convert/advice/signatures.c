#include "objects/convert/advice/checks.h"

#include "objects/convert/pipeline/commit_texts.h"
#include "objects/format/signature.h"
#include "objects/repo/advice.h"

struct signature_search {
	const struct job *job;
	bool in_commit;
	bool in_tag;
};

static int check_commit(void *context, struct span body, UNUSED struct vcs_error *err)
{
	struct signature_search *search = context;
	const struct known_ids *known = &search->job->known;

	search->in_commit = search->in_commit || (commit_is_signed_under(body, known->from) &&
						  !commit_is_signed_under(body, known->to));
	return 0;
}

static int check_tags(struct signature_search *search, struct vcs_error *err)
{
	const struct job *job = search->job;
	struct odb_reader reader = { .odb = job->input.source->odb };
	struct buffer body = { 0 };
	int rc = 0;

	for (size_t i = 0; rc != VCS_ENOMEM && !search->in_tag && i < job->input.root_count; i++) {
		const struct vcs_oid *id = &job->roots[i].id;
		struct vcs_oid converted;
		enum vcs_object_type type;

		if (!pipeline_new_id(&converted, job->pipeline, id))
			continue;
		converted = pipeline_new_peeled(job->pipeline, id);
		if (oid_is_zero(&converted))
			continue;
		rc = odb_read(&body, &type, &reader, id, err);
		search->in_tag = !rc && tag_signature_offset(buffer_span(&body)) < body.size;
	}
	buffer_release(&body);
	odb_reader_release(&reader);
	return rc == VCS_ENOMEM ? rc : 0;
}

int advise_on_signatures(struct convert_report *report, const struct job *job,
			 struct vcs_error *err)
{
	struct signature_search search = { .job = job };
	int rc = pipeline_each_commit_text(job->pipeline, check_commit, &search, err);

	if (!rc)
		rc = check_tags(&search, err);
	if (rc || !(search.in_commit || search.in_tag))
		return rc;
	return report_warn_as(report, WARNING_MINOR, err,
			      "%s signatures made under %s%s; check them with %s%s%s",
			      advice_for(report->to, "git shows", "there are"), report->from->name,
			      advice_for(report->to, " as absent", ""),
			      search.in_commit ? "`vcs verify-commit`" : "",
			      search.in_commit && search.in_tag ? " and " : "",
			      search.in_tag ? "`vcs verify-tag`" : "");
}
