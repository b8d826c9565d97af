/*
 * The "files" format: loose refs over packed ones. `git pack-refs` writes the packed file before
 * it removes a loose one, so reading in the opposite order never misses a ref.
 */

#include "objects/repo/refs/files.h"

#include "objects/repo/precompose.h"
#include "objects/repo/refs/log_file.h"
#include "objects/repo/refs/loose.h"
#include "objects/repo/refs/packed.h"

int files_path(struct path *out, const struct vcs_repo *repo, const char *folder, const char *name,
	       struct vcs_error *err)
{
	struct path dir;
	int rc = refs_dir_of(&dir, &name, repo, err);

	return rc ? rc : path_format(out, err, "%s/%s%s", dir.text, folder, name);
}

static int files_read(struct ref *out, const struct vcs_repo *repo, const char *name,
		      struct vcs_error *err)
{
	struct path path;
	/* A name that is too long for a path can still be packed. */
	int rc = files_path(&path, repo, "", name, err) ?
			 VCS_ENOTFOUND :
			 loose_ref_read(out, path.text, repo->hash, err);

	if (rc == VCS_ENOTFOUND && string_starts_with(name, "refs/"))
		rc = packed_ref_read(out, repo, name, err);
	return rc;
}

/* Moves the refs of two sorted lists to @out. */
static int merge(struct ref_list *out, struct ref_list *loose, struct ref_list *packed,
		 struct vcs_error *err)
{
	size_t l = 0, p = 0;
	int rc = ARRAY_RESERVE(out->refs, out->capacity, loose->count + packed->count, err);

	while (!rc && (l < loose->count || p < packed->count)) {
		int order = l < loose->count ? -1 : 1;
		struct ref *next;

		if (l < loose->count && p < packed->count)
			order = strcmp(loose->refs[l].name, packed->refs[p].name);
		next = order <= 0 ? &loose->refs[l++] : &packed->refs[p++];
		p += !order;
		if (next->target || !oid_is_zero(&next->id))
			rc = ref_list_adopt(out, next, err);
	}
	return rc;
}

static int files_list(struct ref_list *out, const struct ref_listing *listing,
		      struct vcs_error *err)
{
	struct ref_list loose = { 0 }, packed = { 0 };
	int rc = loose_refs_list(&loose, listing, err);

	if (!rc)
		rc = packed_refs_list(&packed, listing, err);
	if (!rc) {
		ref_list_sort(&loose);
		rc = merge(out, &loose, &packed, err);
	}
	ref_list_release(&loose);
	ref_list_release(&packed);
	return rc;
}

static int write_refs(const struct vcs_repo *repo, const struct ref_list *refs, bool pack,
		      struct vcs_error *err)
{
	int rc = pack ? packed_refs_write(repo, refs, err) : 0;

	for (size_t i = 0; !rc && i < refs->count; i++) {
		struct path path;

		if (pack && ref_is_packable(&refs->refs[i]))
			continue;
		rc = files_path(&path, repo, "", refs->refs[i].name, err);
		if (!rc)
			rc = loose_ref_write(path.text, &refs->refs[i], repo->hash, err);
	}
	return rc;
}

static int files_write_initial(const struct vcs_repo *repo, const struct ref_list *refs,
			       struct vcs_error *err)
{
	return write_refs(repo, refs, true, err);
}

/* Enough of a repository to see the refs of @dir, and no others. */
static struct vcs_repo lone_directory(const char *dir, const struct vcs_hash *hash)
{
	return (struct vcs_repo){ .git_dir = (char *)dir, .common_dir = (char *)dir, .hash = hash };
}

static int files_read_store(struct ref_store *out, const char *dir, const struct vcs_repo *owner,
			    struct vcs_error *err)
{
	struct vcs_repo repo = lone_directory(dir, owner->hash);
	struct ref head = { 0 };
	int rc;

	repo.config = owner->config;
	rc = files_list(&out->refs, &(struct ref_listing){ .repo = &repo }, err);
	if (!rc)
		rc = refs_read(&head, &repo, "HEAD", err);
	if (!rc)
		rc = ref_list_adopt(&out->refs, &head, err);
	if (!rc)
		rc = log_files_read(&out->logs, dir, repo.hash, err);
	for (size_t i = 0; !rc && i < out->logs.count; i++)
		rc = precompose(&out->logs.logs[i].name, repo.config, err);
	return rc;
}

static int files_write_store(const char *dir, bool is_common, const struct ref_store *store,
			     const struct vcs_hash *hash, struct vcs_error *err)
{
	const struct vcs_repo repo = lone_directory(dir, hash);
	struct path refs;
	int rc = path_join(&refs, dir, "refs", err);

	if (!rc && is_common)
		rc = dir_create(refs.text, err);
	if (!rc)
		rc = write_refs(&repo, &store->refs, is_common, err);
	for (size_t i = 0; !rc && i < store->logs.count; i++)
		rc = log_file_write(dir, &store->logs.logs[i], hash, err);
	return rc;
}

const struct ref_backend files_backend = {
	.read = files_read,
	.list = files_list,
	.write_initial = files_write_initial,
	.read_store = files_read_store,
	.write_store = files_write_store,
	.update = files_update,
};
