#include "objects/repo/refs/store.h"

#include "objects/repo/refs/backend.h"
#include "objects/repo/refs/name.h"

int ref_store_read(struct ref_store *out, const char *dir, enum ref_format format,
		   const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc;

	ref_store_release(out);
	rc = ref_backend_of(format)->read_store(out, dir, hash, err);
	if (rc)
		ref_store_release(out);
	ref_list_sort(&out->refs);
	reflog_list_sort(&out->logs);
	return rc;
}

int ref_store_read_work_tree(struct ref_store *out, const struct vcs_repo *repo,
			     const char *git_dir, struct vcs_error *err)
{
	struct path dir;
	int rc = refs_work_tree_dir(&dir, repo, git_dir, err);

	return rc ? rc : ref_store_read(out, dir.text, repo->ref_format, repo->hash, err);
}

static int check_logs(const struct reflog_list *list, struct vcs_error *err)
{
	for (size_t i = 0; i < list->count; i++) {
		const char *name = list->logs[i].name;

		if (!refname_is_storable(name) || (i && strcmp(list->logs[i - 1].name, name) >= 0))
			return error_set(err, VCS_EINVALID,
					 "the reflog '%s' is misnamed, repeated or out of order",
					 name);
	}
	return 0;
}

int ref_store_write(const char *dir, bool is_common, const struct ref_store *store,
		    enum ref_format format, const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = ref_list_check_storable(&store->refs, err);

	if (!rc)
		rc = check_logs(&store->logs, err);
	return rc ? rc : ref_backend_of(format)->write_store(dir, is_common, store, hash, err);
}

void ref_store_release(struct ref_store *store)
{
	ref_list_release(&store->refs);
	reflog_list_release(&store->logs);
}
