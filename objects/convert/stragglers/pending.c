#include "objects/convert/stragglers/pending.h"

#include "lib/newfile.h"
#include "lib/owner.h"
#include "objects/convert/job.h"
#include "objects/repo/create.h"
#include "objects/repo/idle.h"

/* In it, for all but objects: a file with ids of both hashes would break it. */
#define FILES_DIR "files"

static int move_all(const char *to_dir, const char *from_dir, const struct string_list *paths,
		    struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < paths->count; i++) {
		struct path from, to;

		rc = path_join(&from, from_dir, paths->items[i], err);
		if (!rc)
			rc = path_join(&to, to_dir, paths->items[i], err);
		if (!rc)
			rc = dir_create_parent(to.text, err);
		if (!rc)
			rc = file_rename(from.text, to.text, err);
		if (!rc)
			rc = dir_sync_parent(to.text, err);
	}
	return rc;
}

static int put_file(const char *path, struct span contents, struct vcs_error *err)
{
	int rc = dir_create_parent(path, err);

	return rc ? rc : file_replace_locked(path, contents, NULL, err);
}

/* A quarantine is only borrowed from, since its push was never accepted. */
static int write_alternates(const char *dir, const struct string_list *backups,
			    struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, dir, "objects", err);

	if (!rc)
		rc = dir_list(&names, path.text, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		if (is_quarantine(names.items[i]))
			buffer_printf(&text, "%s\n", names.items[i]);
	for (size_t i = backups->count; i--;)
		buffer_printf(&text, "%s/objects\n", backups->items[i]);
	if (!rc)
		rc = buffer_check(&text, err);
	if (!rc)
		rc = path_join(&path, dir, "objects/info/alternates", err);
	if (!rc)
		rc = put_file(path.text, buffer_span(&text), err);
	buffer_release(&text);
	string_list_release(&names);
	return rc;
}

int pending_fill(struct path *out, const struct vcs_repo *repo, const struct stragglers *found,
		 struct vcs_error *err)
{
	const struct repo_layout layout = { .hash = found->hash, .bare = true, .branch = "main" };
	struct path files;
	int rc = path_join(out, repo->common_dir, PENDING_DIR, err);

	if (!rc)
		rc = dir_create_shared(out->text, &repo->sharing, err);
	if (!rc)
		rc = repo_create(out->text, &layout, err);
	if (!rc)
		rc = move_all(out->text, repo->common_dir, &found->paths[STRAGGLER_OBJECTS], err);
	if (!rc)
		rc = path_join(&files, out->text, FILES_DIR, err);
	if (!rc)
		rc = move_all(files.text, repo->common_dir, &found->paths[STRAGGLER_CACHE], err);
	return rc ? rc : write_alternates(out->text, &found->backups, err);
}

int pending_keep(const char *pending, const char *name, struct span contents, struct vcs_error *err)
{
	struct path path;
	int rc = path_format(&path, err, "%s/" FILES_DIR "/%s", pending, name);

	return rc ? rc : put_file(path.text, contents, err);
}

static int add_id(void *list, const struct vcs_oid *id, struct vcs_error *err)
{
	return oid_list_add(list, id, err);
}

int pending_list_objects(struct oid_list *out, struct odb *odb, struct vcs_error *err)
{
	return each_own_object(odb, add_id, out, err);
}

int pending_finish(struct path *kept, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct path pending;
	unsigned number = 0;
	int rc = path_join(&pending, repo->common_dir, PENDING_DIR, err);

	if (!rc)
		rc = owner_imitate_tree(pending.text, repo->common_dir, err);
	while (!rc && (!number || path_exists(kept->text)))
		rc = path_format(kept, err, "%s/" STRAGGLERS_DIR "/%u", repo->common_dir, ++number);
	if (!rc)
		rc = file_rename(pending.text, kept->text, err);
	return rc ? rc : dir_sync_parent(kept->text, err);
}
