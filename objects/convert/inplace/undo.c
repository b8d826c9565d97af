#include "objects/convert/inplace/inplace.h"

#include "lib/newfile.h"
#include "lib/owner.h"
#include "objects/convert/inplace/alternates.h"
#include "objects/convert/inplace/backup.h"
#include "objects/convert/inplace/settings.h"
#include "objects/convert/inplace/swap.h"
#include "objects/convert/stragglers/stragglers.h"
#include "objects/map/borrow.h"
#include "objects/repo/foreign_alternates.h"
#include "objects/repo/hashed_files.h"
#include "objects/repo/locate.h"
#include "objects/repo/modules.h"
#include "objects/repo/work_trees.h"

struct undo {
	const struct convert_options *options;
	struct convert_report *report;
	struct repo_set repos;
	struct path backup; /* from the top repository */
	struct path backup_dir;
	bool unchecked;
};

static int find_backup(struct undo *undo, struct vcs_error *err)
{
	unsigned number;
	int rc = repo_set_last_number(&number, &undo->repos, BACKUPS_DIR, err);

	if (!rc && !number)
		rc = error_set(err, VCS_ENOTFOUND,
			       "there is nothing to undo: %s/" BACKUPS_DIR
			       " holds no old repository",
			       undo->repos.dir);
	if (!rc)
		rc = path_format(&undo->backup, err, BACKUPS_DIR "/%u", number);
	return rc ? rc : path_join(&undo->backup_dir, undo->repos.dir, undo->backup.text, err);
}

static bool has_entry(const char *dir, const char *prefix, const char *name)
{
	struct path path;

	return !path_format(&path, NULL, "%s/%s%s", dir, prefix, name) && path_exists(path.text);
}

/*
 * Whoever runs an undo again cannot know whether it was killed just before its end or just after.
 * With --hash it is safe to repeat, since two backups in a row never have the same hash.
 */
static int check_not_a_repeat(const struct undo *undo, struct vcs_error *err)
{
	const struct vcs_hash *older = undo->report->to;

	if (undo->options->hash == older || !has_entry(undo->backup_dir.text, "", UNCOVERED_FILE))
		return 0;
	return error_set(
		err, VCS_ECONFLICT,
		"the last conversion of %s is undone already; `vcs convert --undo --hash=%s` undoes the one before it too",
		undo->repos.dir, older->name);
}

/* The backup is removed afterwards, so each submodule in it needs a live one to replace. */
static int check_no_orphans(const struct undo *undo, struct vcs_error *err)
{
	struct string_list kept = { 0 };
	int rc = modules_list(&kept, undo->backup_dir.text, err);

	for (size_t i = 0; !rc && i < kept.count; i++) {
		const char *name = path_within(kept.items[i], undo->backup_dir.text);
		bool found = false;

		for (size_t j = 0; name && !found && j < undo->repos.count; j++)
			found = !strcmp(undo->repos.git_dirs[j].name, name);
		if (!found)
			rc = error_set(
				err, VCS_ECONFLICT,
				"%s is the backup of a submodule that is gone, and may be the only copy of its history; move it out of the backup",
				kept.items[i]);
	}
	string_list_release(&kept);
	return rc;
}

static int set_work_tree_aside(struct undo *undo, struct git_dir *git_dir, const char *prefix,
			       struct vcs_error *err)
{
	int size = (int)strlen(prefix) - 1;
	int rc = string_list_adopt(&git_dir->extra_dirs, string_format("%.*s", size, prefix), err);

	return rc ? rc :
		    report_warn_as(
			    undo->report, WARNING_URGENT, err,
			    "the work tree of %s/%.*s is newer than the backup, and is detached from the repository; its files stay where they are",
			    git_dir->path, size, prefix);
}

/* Whole directories that came after the conversion, and make no sense without their ids. */
static int find_extra_dirs(struct undo *undo, struct git_dir *git_dir, const char *backup,
			   struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	int rc = work_tree_prefixes(&prefixes, git_dir->path, err);

	for (size_t i = 0; !rc && i < prefixes.count; i++) {
		const char *prefix = prefixes.items[i];

		if (i && !has_entry(backup, prefix, "HEAD"))
			rc = set_work_tree_aside(undo, git_dir, prefix, err);
		else if (has_entry(git_dir->path, prefix, SEQUENCER_TODO) &&
			 !has_entry(backup, prefix, SEQUENCER_TODO))
			rc = string_list_adopt(&git_dir->extra_dirs,
					       string_format("%ssequencer", prefix), err);
	}
	string_list_release(&prefixes);
	return rc;
}

static int select_git_dir(struct undo *undo, struct git_dir *git_dir, const char *backup,
			  struct vcs_error *err)
{
	bool is_top = git_dir == repo_set_top(&undo->repos);
	int rc;

	if (!is_top && !has_entry(backup, "", "config"))
		return 0;
	rc = git_dir_select(git_dir, err);
	/* Its lender may have been undone first. */
	if (!rc)
		rc = foreign_alternates_follow(git_dir->repo, err);
	if (!rc && !undo->options->force)
		rc = stragglers_check(git_dir->repo, err);
	if (!rc && !undo->options->dry_run)
		rc = swap_check_movable(&undo->repos, git_dir, err);
	if (!rc)
		rc = settings_revert(&git_dir->new_config, git_dir->path, git_dir->repo->hash,
				     backup, err);
	if (!rc)
		rc = find_extra_dirs(undo, git_dir, backup, err);
	return rc || is_top ?
		       rc :
		       string_list_add(&undo->report->submodules, git_dir_label(git_dir), err);
}

/*
 * The backup is checked with what it will borrow once it is back. Its own list may be out of date:
 * the repository may have moved, and 0.1.0 pointed it at the live store of a sibling.
 */
static int renew_alternates(struct undo *undo, struct git_dir *git_dir, const char *backup,
			    struct vcs_error *err)
{
	struct buffer wanted = { 0 }, present = { 0 };
	const struct vcs_hash *hash = NULL;
	struct path original, path;
	int rc = path_join(&original, backup, KEPT_ALTERNATES, err);

	if (rc || !git_dir->selected || !path_exists(original.text))
		return rc;
	rc = path_join(&path, backup, ALTERNATES, err);
	/* One that stands alone now is not traded for one that git cannot read. */
	if (!rc && (odb_store_count(git_dir->repo->odb) > 1 || undo->options->migration_dir))
		rc = settings_hash(&hash, backup, err);
	if (!rc)
		rc = alternates_for_backup(&wanted, &undo->repos, git_dir, hash, original.text,
					   err);
	if (!rc && (file_read(&present, path.text, NULL) ||
		    !span_equal(buffer_span(&wanted), buffer_span(&present)))) {
		undo->unchecked = undo->options->dry_run && !undo->options->precedes_undo;
		rc = undo->unchecked ?
			     report_warn(undo->report, err,
					 "a dry run cannot check the backup, as %s is out of date",
					 path.text) :
			     file_replace(path.text, buffer_span(&wanted), err);
		if (!rc && !undo->unchecked)
			rc = owner_imitate(path.text, original.text, err);
	}
	buffer_release(&wanted);
	buffer_release(&present);
	return rc;
}

static int check(struct undo *undo, struct git_dir *git_dir, const char *backup,
		 struct vcs_error *err)
{
	if (!git_dir->selected || undo->unchecked)
		return 0;
	return backup_check(undo->report, backup, git_dir->repo, undo->options, err);
}

typedef int git_dir_step(struct undo *undo, struct git_dir *git_dir, const char *backup,
			 struct vcs_error *err);

static int prepare(struct undo *undo, struct vcs_error *err)
{
	static git_dir_step *const phases[] = { select_git_dir, renew_alternates, check };
	int rc = 0;

	for (size_t phase = 0; phase < ARRAY_SIZE(phases); phase++) {
		for (size_t i = 0; !rc && i < undo->repos.count; i++) {
			struct git_dir *git_dir = &undo->repos.git_dirs[i];
			struct path backup;

			rc = git_dir_path_in(&backup, &undo->repos, git_dir, undo->backup.text,
					     err);
			if (!rc)
				rc = phases[phase](undo, git_dir, backup.text, err);
		}
	}
	return rc;
}

/* The alternates are as they were, but a lender may have been converted since. */
static int warn_of_converted_lenders(struct undo *undo, struct vcs_error *err)
{
	struct string_list lenders = { 0 };
	int rc = map_list_lenders(&lenders, undo->repos.dir, err);

	for (size_t i = 0; !rc && i < lenders.count; i++) {
		const struct vcs_hash *hash;

		if (has_entry(lenders.items[i], "", BACKUPS_DIR) &&
		    !settings_hash(&hash, lenders.items[i], NULL) && hash != undo->report->to)
			rc = report_warn(
				undo->report, err,
				"git cannot read the borrowed objects while %s uses %s; run `vcs convert --undo` there too",
				lenders.items[i], hash->name);
	}
	string_list_release(&lenders);
	return rc;
}

static int report_outcome(struct undo *undo, struct vcs_error *err)
{
	struct convert_report *report = undo->report;
	int rc = repo_set_report_kept(report, &undo->repos, DISCARDED_DIR, err);

	if (!rc && !undo->options->migration_dir)
		rc = warn_of_converted_lenders(undo, err);
	return rc ? rc : repo_set_warn_of_other_hashes(report, &undo->repos, err);
}

static int swap_back(struct undo *undo, struct vcs_error *err)
{
	const struct swap swap = { JOURNAL_UNDO, undo->backup.text, DISCARDED_DIR };
	int rc = repo_set_make_dir(&undo->repos, WORK_DIR, err);

	if (!rc)
		rc = swap_commit(&undo->repos, &swap, err);
	rc = swap_conclude(&undo->repos, rc, err);
	if (!rc)
		rc = report_outcome(undo, err);
	return rc ? rc : repo_set_drop_journal(&undo->repos, err);
}

static int run(struct undo *undo, const char *path, struct vcs_error *err)
{
	struct convert_report *report = undo->report;
	struct repo_set *repos = &undo->repos;
	int rc = repo_set_open(repos, path, undo->options->dry_run, err);

	if (rc)
		return rc;
	report->repository = strdup(repos->dir);
	rc = report->repository ? settings_hash(&report->from, repos->dir, err) :
				  error_no_memory(err);
	report->to = report->from;
	if (!rc && repos->resumed == JOURNAL_UNDO) {
		rc = report_warn(report, err, "an interrupted undo is now finished");
		return rc ? rc : report_outcome(undo, err);
	}
	if (!rc)
		rc = find_backup(undo, err);
	if (!rc)
		rc = settings_hash(&report->to, undo->backup_dir.text, err);
	if (!rc)
		rc = check_not_a_repeat(undo, err);
	if (!rc)
		rc = check_no_orphans(undo, err);
	if (!rc)
		rc = prepare(undo, err);
	return rc || undo->options->dry_run ? rc : swap_back(undo, err);
}

int convert_undo(struct convert_report *report, const char *path,
		 const struct convert_options *options, struct vcs_error *err)
{
	struct undo undo = { .options = options, .report = report };
	int rc;

	report->status = options->dry_run ? CONVERT_DRY_RUN : CONVERT_UNDONE;
	rc = run(&undo, path, err);
	repo_set_release(&undo.repos);
	return rc;
}
