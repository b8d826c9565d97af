#include "objects/convert/inplace/site.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects/convert/inplace/owner.h"
#include "objects/convert/inplace/settings.h"
#include "objects/convert/submodule/modules.h"
#include "objects/repo/locate.h"

#define MAX_NUMBER_DIGITS 9

static int add_member(struct site *site, const char *dir, const char *top, struct vcs_error *err)
{
	struct member *member = &site->members[site->count++];
	const char *name = path_within(dir, top);

	if (!name)
		return error_set(err, VCS_EUNSUPPORTED, "the submodule %s lies outside %s", dir,
				 top);
	member->name = strdup(*name ? name : ".");
	member->dir = strdup(dir);
	if (!member->name || !member->dir)
		return error_no_memory(err);
	return dir_lock_take(&member->lock, dir, "another conversion", err);
}

static int find_members(struct site *site, const char *path, struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	struct repo_location at;
	int rc = path ? repo_locate_at(&at, path, err) : repo_locate_around(&at, err);

	if (!rc)
		rc = modules_list(&dirs, at.common_dir.text, err);
	if (!rc)
		rc = string_list_add(&dirs, at.common_dir.text, err);
	if (!rc) {
		site->members = array_new(dirs.count, sizeof(*site->members));
		rc = site->members ? 0 : error_no_memory(err);
	}
	for (size_t i = 0; !rc && i < dirs.count; i++)
		rc = add_member(site, dirs.items[i], at.common_dir.text, err);
	if (!rc)
		site->dir = site_top(site)->dir;
	string_list_release(&dirs);
	return rc;
}

static int take_guard_back(const struct site *site, const struct member *member,
			   struct vcs_error *err)
{
	struct path saved, config;
	bool guarded;
	int rc = settings_find_guard(&guarded, member->dir, member->name, err);

	if (rc || !guarded)
		return rc;
	rc = path_format(&saved, err, "%s/" OUTGOING_DIR "/%s/config", site->dir, member->name);
	if (!rc)
		rc = path_join(&config, member->dir, "config", err);
	if (!rc)
		rc = file_rename(saved.text, config.text, err);
	return rc ? rc : dir_sync(member->dir, err);
}

static void remove_if_empty(const char *dir, const char *name)
{
	struct path path;

	if (!path_join(&path, dir, name, NULL))
		(void)rmdir(path.text);
}

static void remove_empty_folders(const struct site *site)
{
	remove_if_empty(site->dir, BACKUPS_DIR);
	remove_if_empty(site->dir, DISCARDED_DIR);
	for (size_t i = 0; i < site->count; i++)
		remove_if_empty(site->members[i].dir, "vcs");
}

static int remove_work_dir(const struct site *site, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, site->dir, WORK_DIR, err);

	if (!rc && path_exists(path.text)) {
		rc = path_remove_tree(path.text, err);
		if (!rc)
			rc = dir_sync_parent(path.text, err);
	}
	remove_empty_folders(site);
	return rc;
}

/*
 * Not synced, so that nothing can fail after it. A journal that a power cut brings back has no
 * step left, and making the next work directory syncs its removal.
 */
int site_drop_journal(const struct site *site, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, site->dir, JOURNAL_FILE, err);

	if (rc || !path_exists(path.text))
		return rc;
	if (unlink(path.text))
		return error_from_errno(err, "cannot remove %s", path.text);
	remove_empty_folders(site);
	return 0;
}

/*
 * The top one gets its guard first and its new config last, so it speaks for all. Whether the
 * journal is done goes by that config rather than by the guard, which someone may have edited.
 */
int site_settle(struct site *site, struct vcs_error *err)
{
	struct buffer journal = { 0 };
	struct path last_config;
	bool guarded;
	int rc = settings_find_guard(&guarded, site->dir, ".", err);

	if (!rc)
		rc = path_join(&last_config, site->dir, CONFIGS_DIR "/config", err);
	if (!rc)
		rc = journal_read(&journal, &site->resumed, site->dir, err);
	if (!rc && site->resumed && path_exists(last_config.text))
		rc = journal_replay(buffer_span(&journal), site->dir, err);
	else if (!rc && site->resumed && guarded)
		rc = error_set(err, VCS_ECORRUPT,
			       "%s is missing, so the conversion cannot be finished",
			       last_config.text);
	for (size_t i = 0; !rc && guarded && !site->resumed && i < site->count; i++)
		rc = take_guard_back(site, &site->members[i], err);
	buffer_release(&journal);
	return rc ? rc : remove_work_dir(site, err);
}

int site_open(struct site *site, const char *path, bool read_only, struct vcs_error *err)
{
	bool guarded = false;
	int rc = find_members(site, path, err);

	for (size_t i = 0; !rc && i < site->count; i++)
		rc = settings_find_guard(&guarded, site->members[i].dir, site->members[i].name,
					 err);
	if (!rc && read_only && guarded)
		rc = error_set(err, VCS_ELOCKED,
			       "a conversion of %s was interrupted; run it again without --dry-run",
			       site->dir);
	if (rc || read_only)
		return rc;
	rc = site_settle(site, err);
	return rc ? rc : site_drop_journal(site, err);
}

void site_release(struct site *site)
{
	for (size_t i = 0; i < site->count; i++) {
		struct member *member = &site->members[i];

		repo_free(member->repo);
		buffer_release(&member->old_config);
		buffer_release(&member->new_config);
		dir_lock_release(&member->lock);
		free(member->name);
		free(member->dir);
	}
	free(site->members);
	*site = (struct site){ 0 };
}

static int make_dir_like(const char *dir, const char *name, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (rc || path_is_directory(path.text))
		return rc;
	rc = dir_create(path.text, err);
	return rc ? rc : owner_imitate(path.text, dir, err);
}

int site_make_dir(const struct site *site, const char *path, struct vcs_error *err)
{
	int rc = make_dir_like(site->dir, "vcs", err);

	return rc ? rc : make_dir_like(site->dir, path, err);
}

int site_last_number(unsigned *out, const struct site *site, const char *folder,
		     struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir;
	int rc = path_join(&dir, site->dir, folder, err);

	if (!rc)
		rc = dir_list_optional(&names, dir.text, err);
	*out = 0;
	for (size_t i = 0; !rc && i < names.count; i++) {
		const char *name = names.items[i];
		size_t digits = strspn(name, "0123456789");

		if (!name[digits] && digits <= MAX_NUMBER_DIGITS && *name != '0')
			*out = MAX_OF(*out, (unsigned)strtoul(name, NULL, 10));
	}
	string_list_release(&names);
	return rc;
}

int site_report_kept(struct convert_report *report, const struct site *site, const char *folder,
		     struct vcs_error *err)
{
	unsigned number;
	int rc = site_last_number(&number, site, folder, err);

	if (rc || !number)
		return rc;
	report->backup = string_format("%s/%s/%u", site->dir, folder, number);
	return report->backup ? path_tree_size(&report->backup_bytes, report->backup, err) :
				error_no_memory(err);
}

int site_warn_of_other_hashes(struct convert_report *report, const struct site *site,
			      struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i + 1 < site->count; i++) {
		const struct member *member = &site->members[i];
		const struct vcs_hash *hash;

		rc = settings_hash(&hash, member->dir, err);
		if (!rc && hash != report->to)
			rc = report_warn(
				report, err,
				"the submodule %s uses %s; `vcs convert --hash=%s --in-place` there converts it",
				member->dir, hash->name, report->to->name);
	}
	return rc;
}

int member_enlist(struct member *member, struct vcs_error *err)
{
	int rc = idle_check(&member->fingerprint, member->dir, err);

	if (!rc)
		rc = settings_read(&member->old_config, member->dir, err);
	if (!rc)
		rc = repo_open(&member->repo, member->dir, err);
	member->enlisted = !rc;
	return rc;
}

int member_mirror(struct path *out, const struct site *site, const struct member *member,
		  const char *tree, struct vcs_error *err)
{
	if (member == site_top(site))
		return path_join(out, site->dir, tree, err);
	return path_format(out, err, "%s/%s/%s", site->dir, tree, member->name);
}
