#include "objects/convert/inplace/advice.h"

static int warn_of_id_list(struct convert_report *report, const char *name, struct vcs_error *err)
{
	return report_warn(report, err, "%s quotes old ids; `vcs map rewrite` translates them",
			   name);
}

static int warn_of_id_lists(struct convert_report *report, const struct vcs_repo *repo,
			    struct vcs_error *err)
{
	static const char *const keys[] = { "blame.ignoreRevsFile", "fsck.skipList",
					    "fetch.fsck.skipList", "receive.fsck.skipList" };
	static const char customary[] = ".git-blame-ignore-revs";
	struct path path;
	int rc = repo->work_tree ? path_join(&path, repo->work_tree, customary, err) : 0;
	bool present = !rc && repo->work_tree && path_exists(path.text);

	if (present)
		rc = warn_of_id_list(report, customary, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(keys); i++) {
		const struct config_entry *entry = NULL;

		while (!rc && (entry = config_next(repo->config, keys[i], entry))) {
			if (!entry->value || !*entry->value ||
			    (present && !strcmp(entry->value, customary)))
				continue;
			rc = path_format(&path, err, "%s (%s)", entry->value, keys[i]);
			if (!rc)
				rc = warn_of_id_list(report, path.text, err);
		}
	}
	return rc;
}

static int warn_of_embedded(struct convert_report *report, const struct job *job,
			    struct vcs_error *err)
{
	const char *work_tree = job->input.source->work_tree;
	int rc = 0;

	for (size_t i = 0; !rc && work_tree && i < job->input.root_count; i++) {
		const struct pipeline_root *root = &job->roots[i];
		struct path dot_git;

		if (root->is_gitlink &&
		    !path_format(&dot_git, NULL, "%s/%s/.git", work_tree, root->label) &&
		    path_is_directory(dot_git.text))
			rc = report_warn(
				report, err,
				"the submodule %s has a .git directory of its own, which is left as it is; convert it separately",
				root->label);
	}
	return rc;
}

int advise_on_repository(struct convert_report *report, const struct job *job,
			 struct vcs_error *err)
{
	const struct vcs_repo *repo = job->input.source;
	int rc = warn_of_id_lists(report, repo, err);

	if (!rc)
		rc = warn_of_embedded(report, job, err);
	if (!rc && repo->compat_hash)
		rc = report_warn(report, err, "extensions.compatObjectFormat is turned off");
	if (!rc && odb_store_count(repo->odb) > 1)
		rc = report_warn(
			report, err,
			"borrowed objects are copied in; only the old repository still needs %s",
			odb_store_path(repo->odb, 1));
	return rc;
}

int advise_in_general(struct convert_report *report, struct vcs_error *err)
{
	int rc = report_warn(
		report, err,
		"repositories that borrow objects from this one cannot be found from here; point their objects/info/alternates at the old repository");

	if (!rc && report->to->flags & HASH_GIT_READS)
		rc = report_warn(
			report, err,
			"git shows signatures made under %s as absent; `vcs verify-commit` and `vcs verify-tag` check them",
			report->from->name);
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
		rc = report_warn(
			report, err,
			"git changed %s during the swap, and only %s has that change; stop git, run `vcs convert --undo`, and convert again",
			late->name, backup);
	ref_list_release(&kept);
	repo_free(old);
	return rc;
}
