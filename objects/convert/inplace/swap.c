#include "objects/convert/inplace/swap.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/owner.h"
#include "lib/small_file.h"
#include "lib/system/system.h"
#include "objects/convert/inplace/alternates.h"
#include "objects/convert/inplace/settings.h"
#include "objects/repo/locate.h"
#include "objects/repo/work_trees.h"

struct swap_plan {
	const struct repo_set *repos;
	const struct swap *swap;
	struct path outgoing; /* where the old files go, from the top repository */
	struct buffer journal;
};

static int make_parent(struct path *path, const char *dir, const char *name, struct vcs_error *err)
{
	int rc = path_join(path, dir, name, err);

	return rc ? rc : dir_create_parent(path->text, err);
}

/* A symbolic link stays one, and a file that is not there is passed over. */
static int copy_file(const char *to_dir, const char *from_dir, const char *name,
		     struct vcs_error *err)
{
	struct buffer contents = { 0 };
	struct path from, to, target = { "" };
	int rc = path_join(&from, from_dir, name, err);

	if (rc || !path_exists(from.text))
		return rc;
	if (readlink(from.text, target.text, sizeof(target.text) - 1) > 0) {
		rc = make_parent(&to, to_dir, name, err);
		if (!rc && symlink(target.text, to.text))
			rc = error_from_errno(err, "cannot create %s", to.text);
		return rc ? rc : dir_sync_parent(to.text, err);
	}
	rc = file_read(&contents, from.text, err);
	if (!rc)
		rc = file_put(to_dir, name, buffer_span(&contents), err);
	buffer_release(&contents);
	return rc;
}

static bool is_in_extra_dir(const struct git_dir *git_dir, const char *path)
{
	for (size_t i = 0; i < git_dir->extra_dirs.count; i++)
		if (path_within(path, git_dir->extra_dirs.items[i]))
			return true;
	return false;
}

int swap_write_skeleton(const char *dir, const struct git_dir *git_dir, struct span config,
			struct vcs_error *err)
{
	static const char *const folders[] = { "objects/pack", "refs" };
	struct string_list prefixes = { 0 };
	struct path path;
	int rc = file_put(dir, "config", config, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(folders); i++) {
		rc = path_join(&path, dir, folders[i], err);
		if (!rc)
			rc = dir_create(path.text, err);
	}
	if (!rc)
		rc = work_tree_prefixes(&prefixes, git_dir->path, err);
	for (size_t i = 1; !rc && i < prefixes.count; i++) {
		if (is_in_extra_dir(git_dir, prefixes.items[i]))
			continue;
		rc = path_format(&path, err, "%scommondir", prefixes.items[i]);
		if (!rc)
			rc = file_put(dir, path.text, span_of_string("../..\n"), err);
		if (!rc)
			rc = path_format(&path, err, "%sgitdir", prefixes.items[i]);
		if (!rc)
			rc = copy_file(dir, git_dir->path, path.text, err);
	}
	string_list_release(&prefixes);
	return rc;
}

static int write_alternates(const char *dir, const struct repo_set *repos,
			    const struct git_dir *git_dir, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path live;
	int rc = path_join(&live, git_dir->path, ALTERNATES, err);

	if (!rc)
		rc = alternates_for_backup(&text, repos, git_dir, git_dir->repo->hash, live.text,
					   err);
	if (!rc)
		rc = file_put(dir, ALTERNATES, buffer_span(&text), err);
	buffer_release(&text);
	return rc;
}

static const char *kept_name(const char *file)
{
	return strcmp(file, ALTERNATES) != 0 ? file : KEPT_ALTERNATES;
}

/* Between the live @file of @git_dir and its place in @tree. */
static int plan_move(struct swap_plan *plan, enum journal_step step, const struct git_dir *git_dir,
		     const char *file, const char *tree, struct vcs_error *err)
{
	struct path live, kept;
	int rc = path_join(&live, git_dir->name, file, err);

	if (!rc)
		rc = path_format(&kept, err, "%s/%s/%s", tree, git_dir->name, kept_name(file));
	if (!rc)
		journal_add(&plan->journal, step, step == STEP_OUT ? live.text : kept.text,
			    step == STEP_OUT ? kept.text : live.text);
	return rc;
}

/* A HEAD is copied, and stays until the new one replaces it. */
static int plan_outgoing(struct swap_plan *plan, const struct git_dir *git_dir,
			 struct vcs_error *err)
{
	struct string_list files = { 0 };
	struct path dir, path;
	int rc = git_dir_path_in(&dir, plan->repos, git_dir, OUTGOING_DIR, err);

	if (!rc)
		rc = swap_write_skeleton(dir.text, git_dir, buffer_span(&git_dir->old_config), err);
	if (!rc)
		rc = hashed_files_list(&files, git_dir->path, err);
	for (size_t i = 0; !rc && i < git_dir->extra_dirs.count; i++) {
		const char *file = git_dir->extra_dirs.items[i];

		rc = make_parent(&path, dir.text, file, err);
		if (!rc)
			rc = plan_move(plan, STEP_OUT, git_dir, file, plan->outgoing.text, err);
	}
	for (size_t i = 0; !rc && i < files.count; i++) {
		const char *file = files.items[i];

		if (is_in_extra_dir(git_dir, file))
			continue;
		rc = make_parent(&path, dir.text, file, err);
		if (!rc && !strcmp(file, ALTERNATES))
			rc = write_alternates(dir.text, plan->repos, git_dir, err);
		if (!rc && path_is_head(file))
			rc = copy_file(dir.text, git_dir->path, file, err);
		else if (!rc)
			rc = plan_move(plan, STEP_OUT, git_dir, file, plan->outgoing.text, err);
	}
	string_list_release(&files);
	return rc;
}

/* Cuts @file down to the outermost directory on its path that @dir lacks, which moves whole. */
static int widen_to_missing(char *file, const char *dir, struct vcs_error *err)
{
	int rc = 0;

	for (char *slash = strchr(file, '/'); !rc && slash; slash = strchr(slash + 1, '/')) {
		struct path path;

		*slash = '\0';
		rc = path_join(&path, dir, file, err);
		if (!rc && !path_exists(path.text))
			break;
		*slash = '/';
	}
	return rc;
}

static int plan_incoming(struct swap_plan *plan, const struct git_dir *git_dir,
			 struct vcs_error *err)
{
	struct string_list files = { 0 };
	struct path dir;
	int rc = git_dir_path_in(&dir, plan->repos, git_dir, plan->swap->incoming, err);

	if (!rc)
		rc = hashed_files_list(&files, dir.text, err);
	for (size_t i = 0; !rc && i < files.count; i++) {
		rc = widen_to_missing(files.items[i], git_dir->path, err);
		if (!rc)
			rc = plan_move(plan, STEP_IN, git_dir, files.items[i], INCOMING_DIR, err);
	}
	string_list_release(&files);
	return rc;
}

static int put_config(struct path *path, const struct swap_plan *plan,
		      const struct git_dir *git_dir, const char *name, struct span text,
		      struct vcs_error *err)
{
	struct path dir, model;
	int rc = git_dir_path_in(&dir, plan->repos, git_dir, CONFIGS_DIR, err);

	if (!rc)
		rc = file_put(dir.text, name, text, err);
	if (!rc)
		rc = path_join(path, dir.text, name, err);
	if (!rc)
		rc = path_join(&model, git_dir->path, "config", err);
	return rc ? rc : owner_imitate(path->text, model.text, err);
}

static int plan_config(struct swap_plan *plan, const struct git_dir *git_dir, struct vcs_error *err)
{
	struct path path;
	int rc = put_config(&path, plan, git_dir, "config", buffer_span(&git_dir->new_config), err);

	journal_add(&plan->journal, STEP_SYNC, "", "");
	return rc ? rc : plan_move(plan, STEP_IN, git_dir, "config", CONFIGS_DIR, err);
}

static int plan_trees(struct swap_plan *plan, struct vcs_error *err)
{
	const struct swap *swap = plan->swap;
	int rc;

	if (strcmp(swap->incoming, INCOMING_DIR) != 0)
		journal_add(&plan->journal, STEP_IN, swap->incoming, INCOMING_DIR);
	rc = repo_set_next_kept(&plan->outgoing, plan->repos, swap->keep_in, err);
	if (!rc)
		journal_add(&plan->journal, STEP_IN, OUTGOING_DIR, plan->outgoing.text);
	return rc;
}

typedef int git_dir_step(struct swap_plan *plan, const struct git_dir *git_dir,
			 struct vcs_error *err);

static int for_each_selected(struct swap_plan *plan, git_dir_step *step, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->repos->count; i++)
		if (plan->repos->git_dirs[i].selected)
			rc = step(plan, &plan->repos->git_dirs[i], err);
	return rc;
}

/* Submodules have their own setting, and the config keeps its mode, as when git rewrites it. */
static bool follows_sharing(const char *path)
{
	return !string_starts_with(path_in_work_tree(path), "modules/") &&
	       !path_within(path, LINKS_DIR) && strcmp(path, "config") != 0;
}

/* The modes that were imitated may date from before core.sharedRepository was set. */
static int plan_sharing(struct swap_plan *plan, const struct git_dir *git_dir,
			struct vcs_error *err)
{
	static const char *const trees[] = { INCOMING_DIR, OUTGOING_DIR, CONFIGS_DIR };
	const struct sharing *sharing = &git_dir->repo->sharing;
	const struct sharing modes = { .mode = sharing->mode, .exact = sharing->exact };
	struct path dir;
	int rc = 0;

	for (size_t i = 0; !rc && modes.mode && i < ARRAY_SIZE(trees); i++) {
		rc = git_dir_path_in(&dir, plan->repos, git_dir, trees[i], err);
		if (rc || !path_exists(dir.text))
			continue;
		rc = dir_share_below(dir.text, &modes, follows_sharing, err);
		if (!rc)
			rc = sharing_apply_path(&modes, dir.text, err);
	}
	return rc;
}

static int imitate_owner(const struct repo_set *repos, const char *tree, struct vcs_error *err)
{
	struct path dir;
	int rc = path_join(&dir, repos->dir, tree, err);

	return rc ? rc : owner_imitate_tree(dir.text, repos->dir, err);
}

static int prepare(struct swap_plan *plan, struct vcs_error *err)
{
	static git_dir_step *const phases[] = { plan_outgoing, plan_incoming, plan_config };
	int rc;

	journal_begin(&plan->journal, plan->swap->kind);
	rc = plan_trees(plan, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(phases); i++) {
		journal_add(&plan->journal, STEP_SYNC, "", "");
		rc = for_each_selected(plan, phases[i], err);
	}
	journal_add(&plan->journal, STEP_SYNC, "", "");
	if (!rc)
		rc = buffer_check(&plan->journal, err);
	if (!rc)
		rc = imitate_owner(plan->repos, OUTGOING_DIR, err);
	if (!rc)
		rc = imitate_owner(plan->repos, CONFIGS_DIR, err);
	return rc ? rc : for_each_selected(plan, plan_sharing, err);
}

static int refuse_changed(const struct git_dir *git_dir, struct vcs_error *err)
{
	return error_set(
		err, VCS_ECONFLICT,
		"%s changed while vcs was at work, so it was left as it is; stop what writes to it, and try again",
		git_dir->path);
}

static int install_guard(struct swap_plan *plan, const struct git_dir *git_dir,
			 struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct dir_lock lock = { 0 };
	struct path guard, config;
	int rc = settings_make_guard(&text, git_dir->name, err);

	if (!rc)
		rc = put_config(&guard, plan, git_dir, "guard", buffer_span(&text), err);
	if (!rc)
		rc = path_join(&config, git_dir->path, "config", err);
	if (!rc)
		rc = git_dir_lock(&lock, git_dir, err);
	if (!rc)
		rc = settings_read(&text, git_dir->path, err);
	if (!rc && !span_equal(buffer_span(&text), buffer_span(&git_dir->old_config)))
		rc = refuse_changed(git_dir, err);
	if (!rc)
		rc = file_rename(guard.text, config.text, err);
	dir_lock_release(&lock);
	buffer_release(&text);
	return rc ? rc : dir_sync(git_dir->path, err);
}

static int check_unchanged(struct swap_plan *plan, const struct git_dir *git_dir,
			   struct vcs_error *err)
{
	struct repo_fingerprint now;
	int rc = idle_check(&now, git_dir->path, err);

	(void)plan;
	if (!rc && memcmp(&now, &git_dir->fingerprint, sizeof(now)) != 0)
		rc = refuse_changed(git_dir, err);
	return rc;
}

int swap_commit(const struct repo_set *repos, const struct swap *swap, struct vcs_error *err)
{
	struct swap_plan plan = { .repos = repos, .swap = swap };
	struct path draft, journal;
	int rc = prepare(&plan, err);

	if (!rc)
		rc = path_join(&draft, repos->dir, WORK_DIR "/journal", err);
	if (!rc)
		rc = path_join(&journal, repos->dir, JOURNAL_FILE, err);
	if (!rc)
		rc = file_replace(draft.text, buffer_span(&plan.journal), err);
	if (!rc)
		rc = owner_imitate(draft.text, journal.text, err);
	for (size_t i = repos->count; !rc && i--;)
		if (repos->git_dirs[i].selected)
			rc = install_guard(&plan, &repos->git_dirs[i], err);
	if (!rc)
		rc = for_each_selected(&plan, check_unchanged, err);
	if (!rc)
		rc = file_rename(draft.text, journal.text, err);
	buffer_release(&plan.journal);
	return rc ? rc : dir_sync_parent(journal.text, err);
}

int swap_conclude(struct repo_set *repos, int rc, struct vcs_error *err)
{
	struct vcs_error cause;
	int settled = repo_set_finish_swap(repos, &cause);

	if (rc || !settled)
		return rc;
	if (repos->rolled_back)
		return error_set(err, settled, "%s", cause.message);
	return error_set(err, settled, "%s; nothing is lost: run the same command again to finish",
			 cause.message);
}

static int check_movable(const struct repo_set *repos, const char *dir, const char *file,
			 struct vcs_error *err)
{
	struct path path;
	struct stat info;
	int rc = path_join(&path, dir, file, err);

	if (rc || lstat(path.text, &info))
		return rc;
	if (S_ISLNK(info.st_mode) && !path_is_head(file))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is a symbolic link, and other repositories may share what it leads to; put that in its place, or convert to a copy",
			path.text);
	if (!S_ISDIR(info.st_mode))
		return 0;
	if (!system_same_mount(path.text, repos->dir))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is on another file system than %s; move it there, or convert to a copy",
			path.text, repos->dir);
	return access(path.text, W_OK) ? error_from_errno(err, "cannot change %s", path.text) : 0;
}

/* Whoever owns the superproject decides where its links lead. */
static int check_outside(const struct repo_set *repos, const struct git_dir *git_dir,
			 struct vcs_error *err)
{
	struct stat top, own;

	if (stat(repos->dir, &top) || stat(git_dir->path, &own))
		return error_from_errno(err, "cannot examine %s", git_dir->path);
	if (top.st_uid != own.st_uid)
		return error_set(err, VCS_EUNSUPPORTED,
				 "%s has another owner than %s; convert it by itself first",
				 git_dir->path, repos->dir);
	return check_movable(repos, git_dir->path, ".", err);
}

int swap_check_movable(const struct repo_set *repos, const struct git_dir *git_dir,
		       struct vcs_error *err)
{
	static const char *const holders[] = { "config",       "objects", "objects/info",
					       "objects/pack", "refs",	  "vcs" };
	struct string_list paths = { 0 };
	int rc = git_dir->is_outside ? check_outside(repos, git_dir, err) :
				       check_movable(repos, repos->dir, git_dir->name, err);

	if (!rc)
		rc = work_tree_prefixes(&paths, git_dir->path, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(holders); i++)
		rc = string_list_add(&paths, holders[i], err);
	if (!rc)
		rc = hashed_files_list(&paths, git_dir->path, err);
	for (size_t i = 0; !rc && i < paths.count; i++)
		rc = check_movable(repos, git_dir->path, paths.items[i], err);
	string_list_release(&paths);
	return rc;
}
