#include "objects/convert/inplace/advice.h"

#include "objects/convert/advice/checks.h"
#include "objects/repo/format.h"

/* None of this matters under a hash with which git cannot open the repository. */
static int advise_users_of_git(struct convert_report *report, const struct job *job,
			       struct vcs_error *err)
{
	int rc = advise_on_hooks(report, job->input.source, err);

	if (!rc)
		rc = advise_on_id_lists(report, job, err);
	if (!rc)
		rc = advise_on_tools(report, job, err);
	return rc ? rc : advise_on_signatures(report, job, err);
}

int advise_on_repository(struct convert_report *report, const struct job *job,
			 struct vcs_error *err)
{
	const struct vcs_repo *repo = job->input.source;
	int rc = git_knows(report->to) ? advise_users_of_git(report, job, err) : 0;

	if (!rc && repo->compat_hash)
		rc = report_warn_as(report, WARNING_MINOR, err,
				    "extensions.compatObjectFormat is turned off");
	if (!rc && !job->reference && odb_store_count(repo->odb) > 1)
		rc = report_warn_as(
			report, WARNING_MINOR, err,
			"borrowed objects are copied in; only the old repository still needs %s",
			odb_store_path(repo->odb, 1));
	return rc;
}

int advise_in_general(struct convert_report *report, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	int rc = repo_open(&repo, report->repository, err);

	if (!rc)
		rc = advise_on_superproject(report, repo, err);
	repo_free(repo);
	return rc;
}

/* The first ref of @list that @other lacks or has with another value; NULL if there is none. */
static const struct ref *first_changed(const struct ref_list *list, const struct ref_list *other)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct ref *ref = &list->refs[i], *namesake = ref_list_find(other, ref->name);

		if (!namesake || !ref_has_value(namesake, ref->target, &ref->id))
			return ref;
	}
	return NULL;
}

int advise_on_late_refs(struct convert_report *report, const char *backup,
			const struct ref_list *converted, struct vcs_error *err)
{
	struct vcs_repo *old = NULL;
	struct ref_list kept = { 0 };
	const struct ref *late;
	int rc = repo_open(&old, backup, err);

	if (!rc)
		rc = refs_list(&kept, old, err);
	late = rc ? NULL : first_changed(&kept, converted);
	if (!rc && !late)
		late = first_changed(converted, &kept);
	if (late)
		rc = report_warn_as(
			report, WARNING_URGENT, err,
			"git changed %s during the swap, and only %s has that change; stop git, run `vcs convert --undo`, and convert again",
			late->name, backup);
	ref_list_release(&kept);
	repo_free(old);
	return rc;
}
