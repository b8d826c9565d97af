#include "objects/convert/inplace/inplace.h"

#include "objects/convert/inplace/settings.h"
#include "objects/convert/inplace/summary.h"
#include "objects/convert/inplace/swap.h"
#include "objects/convert/submodule/modules.h"
#include "objects/repo/locate.h"

struct undo {
	const struct convert_options *options;
	struct convert_report *report;
	struct site site;
	struct path backup; /* from the top repository */
	struct path backup_dir;
};

static int find_backup(struct undo *undo, struct vcs_error *err)
{
	unsigned number;
	int rc = site_last_number(&number, &undo->site, BACKUPS_DIR, err);

	if (!rc && !number)
		rc = error_set(err, VCS_ENOTFOUND,
			       "there is nothing to undo: %s/" BACKUPS_DIR
			       " holds no old repository",
			       undo->site.dir);
	if (!rc)
		rc = path_format(&undo->backup, err, BACKUPS_DIR "/%u", number);
	return rc ? rc : path_join(&undo->backup_dir, undo->site.dir, undo->backup.text, err);
}

/* What is left of the backup is removed, so all that it holds needs a place to go. */
static int check_no_orphans(const struct undo *undo, struct vcs_error *err)
{
	struct string_list kept = { 0 };
	int rc = modules_list(&kept, undo->backup_dir.text, err);

	for (size_t i = 0; !rc && i < kept.count; i++) {
		const char *name = path_within(kept.items[i], undo->backup_dir.text);
		bool found = false;

		for (size_t j = 0; name && !found && j < undo->site.count; j++)
			found = !strcmp(undo->site.members[j].name, name);
		if (!found)
			rc = error_set(
				err, VCS_ECONFLICT,
				"%s is the backup of a submodule that is gone; move it elsewhere or remove it",
				kept.items[i]);
	}
	string_list_release(&kept);
	return rc;
}

static int enlist(struct undo *undo, struct member *member, struct vcs_error *err)
{
	bool is_top = member == site_top(&undo->site);
	struct vcs_repo *old = NULL;
	struct path backup, config;
	int rc = member_mirror(&backup, &undo->site, member, undo->backup.text, err);

	if (!rc)
		rc = path_join(&config, backup.text, "config", err);
	if (rc || (!is_top && !path_exists(config.text)))
		return rc;
	rc = member_enlist(member, err);
	if (!rc)
		rc = repo_open(&old, backup.text, err);
	if (!rc && !undo->options->force)
		rc = summary_compare(member->repo, old, err);
	if (!rc && !undo->options->dry_run)
		rc = swap_check_movable(&undo->site, member, err);
	if (!rc)
		rc = settings_revert(&member->new_config, member->dir, member->repo->hash,
				     backup.text, err);
	if (!rc && !is_top)
		rc = string_list_add(&undo->report->submodules, member->name, err);
	repo_free(old);
	return rc;
}

static int swap_back(struct undo *undo, struct vcs_error *err)
{
	const struct swap swap = { JOURNAL_UNDO, undo->backup.text,
				   undo->options->force ? DISCARDED_DIR : NULL };
	int rc = site_make_dir(&undo->site, WORK_DIR, err);

	if (!rc)
		rc = swap_commit(&undo->site, &swap, err);
	rc = swap_conclude(&undo->site, rc, err);
	if (!rc && swap.shelf)
		rc = site_report_kept(undo->report, &undo->site, swap.shelf, err);
	if (!rc)
		rc = site_warn_of_other_hashes(undo->report, &undo->site, err);
	return rc ? rc : site_drop_journal(&undo->site, err);
}

static int run(struct undo *undo, const char *path, struct vcs_error *err)
{
	struct convert_report *report = undo->report;
	struct site *site = &undo->site;
	int rc = site_open(site, path, undo->options->dry_run, err);

	if (rc)
		return rc;
	report->repository = strdup(site->dir);
	rc = report->repository ? settings_hash(&report->from, site->dir, err) :
				  error_no_memory(err);
	report->to = report->from;
	if (!rc && site->resumed == JOURNAL_UNDO)
		return report_warn(report, err, "an interrupted undo is now finished");
	if (!rc)
		rc = find_backup(undo, err);
	if (!rc)
		rc = settings_hash(&report->to, undo->backup_dir.text, err);
	if (!rc)
		rc = check_no_orphans(undo, err);
	for (size_t i = 0; !rc && i < site->count; i++)
		rc = enlist(undo, &site->members[i], err);
	return rc || undo->options->dry_run ? rc : swap_back(undo, err);
}

int convert_undo(struct convert_report *report, const char *path,
		 const struct convert_options *options, struct vcs_error *err)
{
	struct undo undo = { .options = options, .report = report };
	int rc;

	report->status = options->dry_run ? CONVERT_DRY_RUN : CONVERT_UNDONE;
	rc = run(&undo, path, err);
	site_release(&undo.site);
	return rc;
}
