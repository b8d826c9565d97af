#include "objects/gc/workspace.h"

#include <unistd.h>

#include "objects/pack/pack_index.h"
#include "objects/repo/gc_pid.h"

/* git leaves names that start with "tmp_" alone until they are two weeks old. */
#define SCRATCH_NAME "tmp_vcs_gc"

/* An index in the scratch directory belongs beside its pack, if that is published. */
static int settle_index(const struct gc_workspace *workspace, const char *name,
			struct vcs_error *err)
{
	const int stem = (int)(strlen(name) - strlen(".idx"));
	struct path from, to, pack;
	int rc = path_join(&from, workspace->scratch_pack_dir.text, name, err);

	if (!rc)
		rc = path_join(&to, workspace->pack_dir.text, name, err);
	if (!rc)
		rc = path_format(&pack, err, "%s/%.*s.pack", workspace->pack_dir.text, stem, name);
	return rc || !path_exists(pack.text) ? rc : file_rename(from.text, to.text, err);
}

static int pack_path(struct path *out, const struct gc_workspace *workspace, const struct path *dir,
		     const struct vcs_oid *name, const char *suffix, struct vcs_error *err)
{
	return path_format(out, err, "%s/pack-%s%s", dir->text,
			   oid_hex(name, workspace->repo->hash).text, suffix);
}

static int move_from_scratch(const struct gc_workspace *workspace, const struct vcs_oid *old_name,
			     const struct path *dir, const struct vcs_oid *name, const char *suffix,
			     struct vcs_error *err)
{
	struct path from, to;
	int rc = pack_path(&from, workspace, &workspace->scratch_pack_dir, old_name, suffix, err);

	if (!rc)
		rc = pack_path(&to, workspace, dir, name, suffix, err);
	return rc ? rc : file_rename(from.text, to.text, err);
}

int gc_workspace_publish(struct vcs_oid *name, struct gc_workspace *workspace,
			 const struct vcs_oid *checksum, struct vcs_error *err)
{
	struct path pack;
	int rc = pack_reserve_name(name, &workspace->keep, workspace->pack_dir.text,
				   workspace->repo->hash, err);

	if (!rc)
		rc = pack_path(&pack, workspace, &workspace->pack_dir, name, ".pack", err);
	/* Under its new name, the index tells the next run to finish what a killed one began. */
	if (!rc)
		rc = move_from_scratch(workspace, checksum, &workspace->scratch_pack_dir, name,
				       ".idx", err);
	if (!rc)
		rc = move_from_scratch(workspace, checksum, &workspace->pack_dir, name, ".pack",
				       err);
	if (rc)
		return rc;
	rc = move_from_scratch(workspace, name, &workspace->pack_dir, name, ".idx", err);
	if (rc)
		unlink(pack.text);
	return rc ? rc : dir_sync(workspace->pack_dir.text, err);
}

/* git renames a pack before its index, so if this takes a new index, it also sees the pack. */
int gc_workspace_drop_index(const struct gc_workspace *workspace, const char *path,
			    struct vcs_error *err)
{
	const char *name = strrchr(path, '/') + 1;
	struct path aside;
	int rc = path_join(&aside, workspace->scratch_pack_dir.text, name, err);

	if (!rc)
		rc = dir_create_unsynced(workspace->scratch_pack_dir.text,
					 &workspace->repo->sharing, err);
	if (!rc)
		rc = file_rename(path, aside.text, err);
	if (!rc)
		rc = settle_index(workspace, name, err);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int clear_scratch(const struct gc_workspace *workspace, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, workspace->scratch_pack_dir.text, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path pack;

		/* One with its pack beside it was never published, though a namesake may be. */
		if (!string_ends_with(names.items[i], ".idx"))
			continue;
		rc = path_format(&pack, err, "%s/%.*s.pack", workspace->scratch_pack_dir.text,
				 (int)(strlen(names.items[i]) - strlen(".idx")), names.items[i]);
		if (!rc && !path_exists(pack.text))
			rc = settle_index(workspace, names.items[i], err);
	}
	string_list_release(&names);
	return rc ? rc : path_remove_tree(workspace->scratch.text, err);
}

int gc_workspace_reset(struct gc_workspace *workspace, struct vcs_error *err)
{
	int rc = clear_scratch(workspace, err);

	locks_release(&workspace->keep);
	return rc ? rc :
		    dir_create_unsynced(workspace->scratch.text, &workspace->repo->sharing, err);
}

int gc_workspace_enter(struct gc_workspace *workspace, const struct vcs_repo *repo,
		       struct vcs_error *err)
{
	int rc;

	workspace->repo = repo;
	workspace->keep.sharing = &repo->sharing;
	workspace->objects_dir = odb_store_path(repo->odb, 0);
	rc = path_join(&workspace->pack_dir, workspace->objects_dir, "pack", err);
	if (!rc)
		rc = path_join(&workspace->scratch, workspace->objects_dir, SCRATCH_NAME, err);
	if (!rc)
		rc = path_join(&workspace->scratch_pack_dir, workspace->scratch.text, "pack", err);
	if (!rc)
		rc = dir_lock_take(&workspace->lock, workspace->objects_dir, "another gc", err);
	if (!rc)
		rc = gc_pid_take(repo, err);
	workspace->announced = !rc;
	if (!rc)
		rc = dir_create_shared(workspace->pack_dir.text, &repo->sharing, err);
	if (!rc)
		pack_clear_abandoned_keeps(workspace->pack_dir.text);
	return rc;
}

void gc_workspace_leave(struct gc_workspace *workspace)
{
	locks_release(&workspace->keep);
	if (workspace->announced) {
		clear_scratch(workspace, NULL);
		gc_pid_drop(workspace->repo);
	}
	dir_lock_release(&workspace->lock);
	workspace->announced = false;
}
