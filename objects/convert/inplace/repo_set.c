#include "objects/convert/inplace/repo_set.h"

#include <stdlib.h>

#include "objects/convert/inplace/owner.h"
#include "objects/convert/inplace/settings.h"
#include "objects/convert/submodule/modules.h"
#include "objects/repo/locate.h"

#define MAX_NUMBER_DIGITS 9
#define RIVAL "another conversion"

int member_lock(struct dir_lock *lock, const struct member *member, struct vcs_error *err)
{
	return strcmp(member->name, ".") != 0 ? dir_lock_take(lock, member->dir, RIVAL, err) : 0;
}

static int add_member(struct site *site, const char *dir, const char *top, struct vcs_error *err)
{
	struct member *member = &site->members[site->count++];
	const char *name = path_within(dir, top);
	struct dir_lock lock = { 0 };
	int rc;

	if (!name)
		return error_set(err, VCS_EUNSUPPORTED, "the submodule %s lies outside %s", dir,
				 top);
	member->name = strdup(*name ? name : ".");
	member->dir = strdup(dir);
	if (!member->name || !member->dir)
		return error_no_memory(err);
	if (!*name)
		return dir_lock_take(&site->lock, dir, RIVAL, err);
	rc = member_lock(&lock, member, err);
	dir_lock_release(&lock);
	return rc;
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

/* These send git to objects or an index that a swap of the git directory would leave behind. */
static int check_environment(bool discovering, struct vcs_error *err)
{
	static const struct {
		const char *name;
		bool always;
	} variables[] = {
		{ "GIT_QUARANTINE_PATH", true },
		{ "GIT_OBJECT_DIRECTORY", true },
		{ "GIT_ALTERNATE_OBJECT_DIRECTORIES", true },
		{ "GIT_INDEX_FILE", false },
		{ "GIT_GRAFT_FILE", false },
		{ "GIT_SHALLOW_FILE", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i].name);

		if (value && *value && (variables[i].always || discovering))
			return error_set(
				err, VCS_EUNSUPPORTED,
				"%s is set, and what it names cannot be replaced in place; unset it, or convert to a copy",
				variables[i].name);
	}
	return 0;
}

int site_open(struct site *site, const char *path, bool read_only, struct vcs_error *err)
{
	bool guarded = false;
	int rc = check_environment(!path, err);

	if (!rc)
		rc = find_members(site, path, err);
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
		string_list_release(&member->extra_parts);
		free(member->name);
		free(member->dir);
	}
	free(site->members);
	dir_lock_release(&site->lock);
	*site = (struct site){ 0 };
}

static int make_dir(const struct site *site, const char *name, struct vcs_error *err)
{
	const struct vcs_repo *repo = site_top(site)->repo;
	struct path path;
	int rc = path_join(&path, site->dir, name, err);

	if (rc || path_is_directory(path.text))
		return rc;
	rc = dir_create(path.text, err);
	if (!rc)
		rc = owner_imitate(path.text, site->dir, err);
	return rc || !repo ? rc : sharing_apply_path(&repo->sharing, path.text, err);
}

int site_make_dir(const struct site *site, const char *path, struct vcs_error *err)
{
	int rc = make_dir(site, "vcs", err);

	return rc ? rc : make_dir(site, path, err);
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

		/* It has gone with a work tree that an undo set aside. */
		if (!path_exists(member->dir))
			continue;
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
	if (!rc && member->repo->refs_dir)
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"%s keeps its refs in %s, where they cannot be replaced in place; convert to a copy",
			member->dir, member->repo->refs_dir);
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
