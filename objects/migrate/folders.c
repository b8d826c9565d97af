/* The folders around a copy's repositories. */

#include "objects/migrate/run.h"

#include <unistd.h>

#include "lib/dir_tree.h"
#include "lib/owner.h"
#include "objects/convert/staging.h"
#include "objects/repo/locate.h"

/* Absolute and without symbolic links, although it need not exist. */
static int resolve_new_dir(struct path *out, const struct migration *migration,
			   struct vcs_error *err)
{
	struct staging staging = { 0 };
	bool vacant;
	int rc = staging_plan(&vacant, &staging, migration->new_dir, err);

	*out = staging.destination;
	if (!rc && !path_exists(out->text))
		rc = staging_check_writable(&staging, err);
	else if (!rc && !path_is_directory(out->text))
		rc = error_set(err, VCS_EEXISTS, "%s is not a directory; choose another NEW_DIR",
			       migration->new_dir);
	staging_release(&staging);
	return rc;
}

int folders_check(const struct migration *migration, struct vcs_error *err)
{
	struct path old_dir, new_dir;
	int rc = path_resolve(&old_dir, migration->old_dir, err);

	if (!rc)
		rc = resolve_new_dir(&new_dir, migration, err);
	if (!rc &&
	    (path_within(new_dir.text, old_dir.text) || path_within(old_dir.text, new_dir.text)))
		rc = error_set(
			err, VCS_EINVALID,
			"%s and %s overlap; choose a folder beside the old one, or use --in-place",
			migration->old_dir, migration->new_dir);
	return rc;
}

int folders_list(struct string_list *out, const struct migration_plan *plan, bool nested_too,
		 struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->count; i++) {
		const char *name = plan->repos[i].name;

		if (!nested_too && plan->repos[i].container != PLAN_NONE)
			continue;
		for (const char *end = strchr(name, '/'); !rc && end; end = strchr(end + 1, '/'))
			rc = string_list_adopt(
				out, string_from_span(span_of(name, (size_t)(end - name))), err);
	}
	string_list_sort(out);
	return rc;
}

typedef int folder_action(const char *path, const char *model, struct vcs_error *err);

static int each_folder(struct migration *migration, folder_action *act, bool nested_too,
		       struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = folders_list(&names, &migration->plan, nested_too, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path, model;

		if (i && !strcmp(names.items[i], names.items[i - 1]))
			continue;
		rc = path_join(&path, migration->new_dir, names.items[i], err);
		if (!rc)
			rc = path_join(&model, migration->old_dir, names.items[i], err);
		if (!rc)
			rc = act(path.text, model.text, err);
	}
	string_list_release(&names);
	return rc;
}

static int make_writable_like(const char *path, const char *model, struct vcs_error *err)
{
	struct path parent;
	struct stat info;
	int rc = path_parent(&parent, path, err);

	if (!rc && !path_exists(path) && path_is_directory(parent.text))
		rc = dir_create(path, err);
	/* What is in the way is the problem of the repositories below it, and of no others. */
	if (rc || !path_is_real_directory(path))
		return rc;
	rc = owner_imitate(path, model, err);
	if (!rc && !stat(path, &info) && (info.st_mode & S_IRWXU) != S_IRWXU &&
	    chmod(path, (info.st_mode & 07777) | S_IRWXU))
		rc = error_from_errno(err, "cannot set the mode of %s", path);
	return rc;
}

static int finish_folder(const char *path, const char *model, struct vcs_error *err)
{
	/* A repository that holds others is no folder of ours. */
	if (!path_is_real_directory(path) || dir_has(path, "HEAD"))
		return 0;
	return owner_imitate(path, model, err);
}

/*
 * One that exists keeps its mode and owner: the user has prepared it. So that a killed run's is
 * not taken for such a one, it gets them under another name.
 */
static int create_top(struct migration *migration, struct vcs_error *err)
{
	struct path path, draft;
	int rc = resolve_new_dir(&path, migration, err);

	if (rc || path_exists(path.text))
		return rc;
	rc = path_format(&draft, err, "%s.vcs-partial", path.text);
	if (!rc)
		rc = dir_create(draft.text, err);
	if (!rc)
		rc = make_writable_like(draft.text, migration->old_dir, err);
	if (!rc)
		rc = file_rename(draft.text, path.text, err);
	return rc ? rc : dir_sync_parent(path.text, err);
}

int folders_create(struct migration *migration, struct vcs_error *err)
{
	int rc = create_top(migration, err);

	/* A folder within a repository would take the place that its copy needs. */
	return rc ? rc : each_folder(migration, make_writable_like, false, err);
}

/* Whatever else has taken the name may be someone's work, and stays. */
static int add_link(struct migration *migration, const struct planned_link *link,
		    struct vcs_error *err)
{
	struct path path, parent, dir, present = { "" };
	const char *slash = strrchr(link->name, '/');
	struct buffer target = { 0 };
	int rc = path_join(&path, migration->new_dir, link->name, err);

	if (!rc)
		rc = path_parent(&parent, path.text, err);
	if (!rc)
		rc = path_format(&dir, err, "%.*s", slash ? (int)(slash + 1 - link->name) : 0,
				 link->name);
	if (rc)
		return rc;
	path_append_relative(&target, link->target, dir.text);
	rc = buffer_check(&target, err);
	if (!rc && !path_exists(path.text)) {
		rc = dir_create(parent.text, err);
		if (!rc && symlink(buffer_string(&target), path.text))
			rc = error_from_errno(err, "cannot create %s", path.text);
		if (!rc)
			rc = dir_sync(parent.text, err);
	} else if (!rc && (readlink(path.text, present.text, sizeof(present.text) - 1) < 0 ||
			   strcmp(present.text, buffer_string(&target)) != 0)) {
		rc = string_list_adopt(
			&migration->warnings,
			string_format(
				"%s is not a link to %s, as it is in %s; remove it and run again to make it one",
				path.text, link->target, migration->old_dir),
			err);
	}
	buffer_release(&target);
	return rc;
}

int folders_finish(struct migration *migration, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < migration->plan.link_count; i++)
		rc = add_link(migration, &migration->plan.links[i], err);
	return rc ? rc : each_folder(migration, finish_folder, true, err);
}
