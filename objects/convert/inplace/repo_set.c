#include "objects/convert/inplace/repo_set.h"

#include <stdlib.h>

#include "lib/owner.h"
#include "objects/convert/inplace/settings.h"
#include "objects/repo/locate.h"
#include "objects/repo/modules.h"

#define MAX_NUMBER_DIGITS 9
#define RIVAL "another conversion"

int member_lock(struct dir_lock *lock, const struct member *member, struct vcs_error *err)
{
	return strcmp(member->name, ".") != 0 ? dir_lock_take(lock, member->dir, RIVAL, err) : 0;
}

static int add_member(struct repo_set *repos, const char *dir, const char *top,
		      struct vcs_error *err)
{
	struct member *member = &repos->members[repos->count++];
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
		return dir_lock_take(&repos->lock, dir, RIVAL, err);
	rc = member_lock(&lock, member, err);
	dir_lock_release(&lock);
	return rc;
}

static int find_members(struct repo_set *repos, const char *path, struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	struct repo_location at;
	int rc = path ? repo_locate_at(&at, path, err) : repo_locate_around(&at, err);

	if (!rc)
		rc = modules_list(&dirs, at.common_dir.text, err);
	if (!rc)
		rc = string_list_add(&dirs, at.common_dir.text, err);
	if (!rc) {
		repos->members = array_new(dirs.count, sizeof(*repos->members));
		rc = repos->members ? 0 : error_no_memory(err);
	}
	for (size_t i = 0; !rc && i < dirs.count; i++)
		rc = add_member(repos, dirs.items[i], at.common_dir.text, err);
	if (!rc)
		repos->dir = repo_set_top(repos)->dir;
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

int repo_set_open(struct repo_set *repos, const char *path, bool read_only, struct vcs_error *err)
{
	bool guarded = false;
	int rc = check_environment(!path, err);

	if (!rc)
		rc = find_members(repos, path, err);
	for (size_t i = 0; !rc && i < repos->count; i++)
		rc = settings_find_guard(&guarded, repos->members[i].dir, repos->members[i].name,
					 err);
	if (!rc && read_only && guarded)
		rc = error_set(err, VCS_ELOCKED,
			       "a conversion of %s was interrupted; run it again without --dry-run",
			       repos->dir);
	if (rc || read_only)
		return rc;
	rc = repo_set_settle(repos, err);
	return rc ? rc : repo_set_drop_journal(repos, err);
}

void repo_set_release(struct repo_set *repos)
{
	for (size_t i = 0; i < repos->count; i++) {
		struct member *member = &repos->members[i];

		repo_free(member->repo);
		buffer_release(&member->old_config);
		buffer_release(&member->new_config);
		string_list_release(&member->extra_parts);
		free(member->name);
		free(member->dir);
	}
	free(repos->members);
	dir_lock_release(&repos->lock);
	*repos = (struct repo_set){ 0 };
}

static int make_dir(const struct repo_set *repos, const char *name, struct vcs_error *err)
{
	const struct vcs_repo *repo = repo_set_top(repos)->repo;
	struct path path;
	int rc = path_join(&path, repos->dir, name, err);

	if (rc || path_is_directory(path.text))
		return rc;
	rc = dir_create(path.text, err);
	if (!rc)
		rc = owner_imitate(path.text, repos->dir, err);
	return rc || !repo ? rc : sharing_apply_path(&repo->sharing, path.text, err);
}

int repo_set_make_dir(const struct repo_set *repos, const char *path, struct vcs_error *err)
{
	int rc = make_dir(repos, "vcs", err);

	return rc ? rc : make_dir(repos, path, err);
}

int repo_set_last_number(unsigned *out, const struct repo_set *repos, const char *folder,
			 struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path dir;
	int rc = path_join(&dir, repos->dir, folder, err);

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

int repo_set_report_kept(struct convert_report *report, const struct repo_set *repos,
			 const char *folder, struct vcs_error *err)
{
	unsigned number;
	int rc = repo_set_last_number(&number, repos, folder, err);

	if (rc || !number)
		return rc;
	report->backup = string_format("%s/%s/%u", repos->dir, folder, number);
	return report->backup ? path_tree_size(&report->backup_bytes, report->backup, err) :
				error_no_memory(err);
}

int repo_set_warn_of_other_hashes(struct convert_report *report, const struct repo_set *repos,
				  struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i + 1 < repos->count; i++) {
		const struct member *member = &repos->members[i];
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

int member_mirror(struct path *out, const struct repo_set *repos, const struct member *member,
		  const char *tree, struct vcs_error *err)
{
	if (member == repo_set_top(repos))
		return path_join(out, repos->dir, tree, err);
	return path_format(out, err, "%s/%s/%s", repos->dir, tree, member->name);
}
