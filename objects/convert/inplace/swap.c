#include "objects/convert/inplace/swap.h"

#include <unistd.h>

#include "lib/newfile.h"
#include "lib/owner.h"
#include "objects/convert/inplace/alternates.h"
#include "objects/convert/inplace/settings.h"
#include "objects/repo/locate.h"
#include "objects/repo/work_trees.h"

struct plan {
	const struct repo_set *repos;
	const struct swap *swap;
	struct path outgoing; /* where the old parts go, from the top repository */
	struct buffer journal;
};

static int make_parent(struct path *path, const char *dir, const char *name, struct vcs_error *err)
{
	int rc = path_join(path, dir, name, err);

	return rc ? rc : dir_create_parent(path->text, err);
}

static int put_file(const char *dir, const char *name, struct span contents, struct vcs_error *err)
{
	struct path path;
	int rc = make_parent(&path, dir, name, err);

	return rc ? rc : file_replace(path.text, contents, err);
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
		rc = put_file(to_dir, name, buffer_span(&contents), err);
	buffer_release(&contents);
	return rc;
}

static bool is_in_extra_part(const struct member *member, const char *path)
{
	for (size_t i = 0; i < member->extra_parts.count; i++)
		if (path_within(path, member->extra_parts.items[i]))
			return true;
	return false;
}

int swap_furnish(const char *dir, const struct member *member, struct span config,
		 struct vcs_error *err)
{
	static const char *const folders[] = { "objects/pack", "refs" };
	struct string_list prefixes = { 0 };
	struct path path;
	int rc = put_file(dir, "config", config, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(folders); i++) {
		rc = path_join(&path, dir, folders[i], err);
		if (!rc)
			rc = dir_create(path.text, err);
	}
	if (!rc)
		rc = work_tree_prefixes(&prefixes, member->dir, err);
	for (size_t i = 1; !rc && i < prefixes.count; i++) {
		if (is_in_extra_part(member, prefixes.items[i]))
			continue;
		rc = path_format(&path, err, "%scommondir", prefixes.items[i]);
		if (!rc)
			rc = put_file(dir, path.text, span_of_string("../..\n"), err);
		if (!rc)
			rc = path_format(&path, err, "%sgitdir", prefixes.items[i]);
		if (!rc)
			rc = copy_file(dir, member->dir, path.text, err);
	}
	string_list_release(&prefixes);
	return rc;
}

static int write_alternates(const char *dir, const struct repo_set *repos,
			    const struct member *member, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path live;
	int rc = path_join(&live, member->dir, ALTERNATES, err);

	if (!rc)
		rc = borrowed_restate(&text, repos, member, live.text, err);
	if (!rc)
		rc = put_file(dir, ALTERNATES, buffer_span(&text), err);
	buffer_release(&text);
	return rc;
}

static const char *kept_name(const char *part)
{
	return strcmp(part, ALTERNATES) != 0 ? part : KEPT_ALTERNATES;
}

/* Between the live @part of @member and its place in @tree. */
static int plan_move(struct plan *plan, enum journal_step step, const struct member *member,
		     const char *part, const char *tree, struct vcs_error *err)
{
	struct path live, kept;
	int rc = path_join(&live, member->name, part, err);

	if (!rc)
		rc = path_format(&kept, err, "%s/%s/%s", tree, member->name, kept_name(part));
	if (!rc)
		journal_add(&plan->journal, step, step == STEP_OUT ? live.text : kept.text,
			    step == STEP_OUT ? kept.text : live.text);
	return rc;
}

/* A HEAD is copied, and stays until the new one replaces it. */
static int plan_outgoing(struct plan *plan, const struct member *member, struct vcs_error *err)
{
	struct string_list parts = { 0 };
	struct path dir, path;
	int rc = member_mirror(&dir, plan->repos, member, OUTGOING_DIR, err);

	if (!rc)
		rc = swap_furnish(dir.text, member, buffer_span(&member->old_config), err);
	if (!rc)
		rc = parts_list(&parts, member->dir, err);
	for (size_t i = 0; !rc && i < member->extra_parts.count; i++) {
		const char *part = member->extra_parts.items[i];

		rc = make_parent(&path, dir.text, part, err);
		if (!rc)
			rc = plan_move(plan, STEP_OUT, member, part, plan->outgoing.text, err);
	}
	for (size_t i = 0; !rc && i < parts.count; i++) {
		const char *part = parts.items[i];

		if (is_in_extra_part(member, part))
			continue;
		rc = make_parent(&path, dir.text, part, err);
		if (!rc && !strcmp(part, ALTERNATES))
			rc = write_alternates(dir.text, plan->repos, member, err);
		if (!rc && part_is_head(part))
			rc = copy_file(dir.text, member->dir, part, err);
		else if (!rc)
			rc = plan_move(plan, STEP_OUT, member, part, plan->outgoing.text, err);
	}
	string_list_release(&parts);
	return rc;
}

/* Cuts @part down to the outermost directory on its path that @dir lacks, which moves whole. */
static int widen_to_missing(char *part, const char *dir, struct vcs_error *err)
{
	int rc = 0;

	for (char *slash = strchr(part, '/'); !rc && slash; slash = strchr(slash + 1, '/')) {
		struct path path;

		*slash = '\0';
		rc = path_join(&path, dir, part, err);
		if (!rc && !path_exists(path.text))
			break;
		*slash = '/';
	}
	return rc;
}

static int plan_incoming(struct plan *plan, const struct member *member, struct vcs_error *err)
{
	struct string_list parts = { 0 };
	struct path dir;
	int rc = member_mirror(&dir, plan->repos, member, plan->swap->incoming, err);

	if (!rc)
		rc = parts_list(&parts, dir.text, err);
	for (size_t i = 0; !rc && i < parts.count; i++) {
		rc = widen_to_missing(parts.items[i], member->dir, err);
		if (!rc)
			rc = plan_move(plan, STEP_IN, member, parts.items[i], INCOMING_DIR, err);
	}
	string_list_release(&parts);
	return rc;
}

static int put_config(struct path *path, const struct plan *plan, const struct member *member,
		      const char *name, struct span text, struct vcs_error *err)
{
	struct path dir, model;
	int rc = member_mirror(&dir, plan->repos, member, CONFIGS_DIR, err);

	if (!rc)
		rc = put_file(dir.text, name, text, err);
	if (!rc)
		rc = path_join(path, dir.text, name, err);
	if (!rc)
		rc = path_join(&model, member->dir, "config", err);
	return rc ? rc : owner_imitate(path->text, model.text, err);
}

static int plan_config(struct plan *plan, const struct member *member, struct vcs_error *err)
{
	struct path path;
	int rc = put_config(&path, plan, member, "config", buffer_span(&member->new_config), err);

	journal_add(&plan->journal, STEP_SYNC, "", "");
	return rc ? rc : plan_move(plan, STEP_IN, member, "config", CONFIGS_DIR, err);
}

static int plan_trees(struct plan *plan, struct vcs_error *err)
{
	const struct swap *swap = plan->swap;
	unsigned number;
	int rc;

	if (strcmp(swap->incoming, INCOMING_DIR) != 0)
		journal_add(&plan->journal, STEP_IN, swap->incoming, INCOMING_DIR);
	rc = repo_set_make_dir(plan->repos, swap->shelf, err);
	if (!rc)
		rc = repo_set_last_number(&number, plan->repos, swap->shelf, err);
	if (!rc)
		rc = path_format(&plan->outgoing, err, "%s/%u", swap->shelf, number + 1);
	if (!rc)
		journal_add(&plan->journal, STEP_IN, OUTGOING_DIR, plan->outgoing.text);
	return rc;
}

typedef int member_step(struct plan *plan, const struct member *member, struct vcs_error *err);

static int for_each_enlisted(struct plan *plan, member_step *step, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->repos->count; i++)
		if (plan->repos->members[i].enlisted)
			rc = step(plan, &plan->repos->members[i], err);
	return rc;
}

/* The modes that were imitated may date from before core.sharedRepository was set. */
static int plan_sharing(struct plan *plan, const struct member *member, struct vcs_error *err)
{
	static const char *const trees[] = { INCOMING_DIR, OUTGOING_DIR, CONFIGS_DIR };
	struct path dir;
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(trees); i++) {
		rc = member_mirror(&dir, plan->repos, member, trees[i], err);
		if (!rc && path_exists(dir.text))
			rc = owner_share_tree(dir.text, &member->repo->sharing, err);
	}
	return rc;
}

static int imitate_owner(const struct repo_set *repos, const char *tree, struct vcs_error *err)
{
	struct path dir;
	int rc = path_join(&dir, repos->dir, tree, err);

	return rc ? rc : owner_imitate_tree(dir.text, repos->dir, err);
}

static int prepare(struct plan *plan, struct vcs_error *err)
{
	static member_step *const phases[] = { plan_outgoing, plan_incoming, plan_config };
	int rc;

	journal_begin(&plan->journal, plan->swap->kind);
	rc = plan_trees(plan, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(phases); i++) {
		journal_add(&plan->journal, STEP_SYNC, "", "");
		rc = for_each_enlisted(plan, phases[i], err);
	}
	journal_add(&plan->journal, STEP_SYNC, "", "");
	if (!rc)
		rc = buffer_check(&plan->journal, err);
	if (!rc)
		rc = imitate_owner(plan->repos, OUTGOING_DIR, err);
	if (!rc)
		rc = imitate_owner(plan->repos, CONFIGS_DIR, err);
	return rc ? rc : for_each_enlisted(plan, plan_sharing, err);
}

static int refuse_changed(const struct member *member, struct vcs_error *err)
{
	return error_set(
		err, VCS_ECONFLICT,
		"%s changed while vcs was at work, so it was left as it is; stop what writes to it, and try again",
		member->dir);
}

static int install_guard(struct plan *plan, const struct member *member, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct dir_lock lock = { 0 };
	struct path guard, config;
	int rc = settings_make_guard(&text, member->name, err);

	if (!rc)
		rc = put_config(&guard, plan, member, "guard", buffer_span(&text), err);
	if (!rc)
		rc = path_join(&config, member->dir, "config", err);
	if (!rc)
		rc = member_lock(&lock, member, err);
	if (!rc)
		rc = settings_read(&text, member->dir, err);
	if (!rc && !span_equal(buffer_span(&text), buffer_span(&member->old_config)))
		rc = refuse_changed(member, err);
	if (!rc)
		rc = file_rename(guard.text, config.text, err);
	dir_lock_release(&lock);
	buffer_release(&text);
	return rc ? rc : dir_sync(member->dir, err);
}

static int check_unchanged(struct plan *plan, const struct member *member, struct vcs_error *err)
{
	struct fingerprint now;
	int rc = idle_check(&now, member->dir, err);

	(void)plan;
	if (!rc && memcmp(&now, &member->fingerprint, sizeof(now)) != 0)
		rc = refuse_changed(member, err);
	return rc;
}

int swap_commit(const struct repo_set *repos, const struct swap *swap, struct vcs_error *err)
{
	struct plan plan = { .repos = repos, .swap = swap };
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
		if (repos->members[i].enlisted)
			rc = install_guard(&plan, &repos->members[i], err);
	if (!rc)
		rc = for_each_enlisted(&plan, check_unchanged, err);
	if (!rc)
		rc = file_rename(draft.text, journal.text, err);
	buffer_release(&plan.journal);
	return rc ? rc : dir_sync_parent(journal.text, err);
}

int swap_conclude(struct repo_set *repos, int rc, struct vcs_error *err)
{
	struct vcs_error cause;
	int settled = repo_set_settle(repos, &cause);

	if (rc || !settled)
		return rc;
	if (repos->rolled_back)
		return error_set(err, settled, "%s", cause.message);
	return error_set(err, settled, "%s; nothing is lost: run the same command again to finish",
			 cause.message);
}
