#include "objects/repo/foreign_alternates.h"

#include "objects/map/borrow.h"
#include "objects/repo/advice.h"
#include "objects/repo/backups.h"
#include "objects/repo/format.h"
#include "objects/store/redirect.h"

/* NULL unless @git_dir has a config that we understand. */
static int read_hash(const struct vcs_hash **out, const char *git_dir, struct vcs_error *err)
{
	struct repo_format format;
	int rc = repo_format_read(&format, git_dir, git_dir, err);

	*out = !rc && format.version >= 0 ? format.hash : NULL;
	return rc == VCS_ENOMEM ? rc : 0;
}

/* A submodule's backups are kept in its superproject, so each directory above is tried too. */
static int find_backups(struct string_list *out, const char *git_dir, const struct vcs_hash *hash,
			struct vcs_error *err)
{
	static const char *const folders[] = { BACKUPS_DIR, DISCARDED_DIR };

	for (const char *at = strchr(git_dir, '\0'); at > git_dir; at--) {
		if (*at && *at != '/')
			continue;
		for (size_t i = 0; !out->count && i < ARRAY_SIZE(folders); i++)
			if (backups_find(out, git_dir, at, folders[i], hash, err) == VCS_ENOMEM)
				return VCS_ENOMEM;
	}
	return 0;
}

static int explain(struct odb *odb, size_t store, const char *git_dir, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct string_list backups = { 0 };
	const char *own = odb_hash(odb)->name;
	struct buffer text = { 0 };
	int rc = find_backups(&backups, git_dir, odb_hash(odb), err);

	if (rc) {
		string_list_release(&backups);
		return rc;
	}
	buffer_printf(&text, "the alternate %s uses %s, not %s. ", odb_store_path(odb, store),
		      hash->name, own);
	if (backups.count)
		buffer_printf(&text, "Its %s objects are in %s/objects; name that", own,
			      backups.items[backups.count - 1]);
	else
		buffer_printf(&text,
			      "`vcs convert --hash=%s %s DIR` gives its %s objects back; name "
			      "DIR/objects",
			      own, git_dir, own);
	buffer_printf(&text, " instead in %s/info/alternates%s", odb_store_path(odb, 0),
		      store > 1 ? ", or in the alternate that names it" : "");
	buffer_append_string(
		&text,
		advice_for(odb_hash(odb), ". Then `git repack -a -d` copies what is borrowed", ""));
	if (backups.count && store == 1)
		buffer_printf(
			&text,
			". Or `vcs convert --in-place --hash=%s --reference=%s` converts the fork too",
			hash->name, git_dir);
	string_list_release(&backups);
	return odb_set_foreign(odb, store, buffer_detach(&text), err);
}

/* *@out is NULL unless @store is that of a repository, @git_dir, under another hash than @own. */
static int read_foreign_hash(const struct vcs_hash **out, struct path *git_dir, const char *store,
			     const struct vcs_hash *own, struct vcs_error *err)
{
	int rc = path_parent(git_dir, store, err);

	*out = NULL;
	if (!rc && string_ends_with(store, "/objects"))
		rc = read_hash(out, git_dir->text, err);
	if (*out == own)
		*out = NULL;
	return rc;
}

int foreign_alternates_mark(struct odb *odb, struct vcs_error *err)
{
	int rc = 0;

	for (size_t store = 1; !rc && store < odb_store_count(odb); store++) {
		const struct vcs_hash *hash;
		struct path git_dir;

		rc = read_foreign_hash(&hash, &git_dir, odb_store_path(odb, store), odb_hash(odb),
				       err);
		if (hash)
			rc = explain(odb, store, git_dir.text, hash, err);
	}
	return rc;
}

int foreign_store_redirect(struct path *store, const struct vcs_hash *hash, struct vcs_error *err)
{
	struct string_list backups = { 0 };
	const struct vcs_hash *foreign;
	struct path git_dir;
	int rc = read_foreign_hash(&foreign, &git_dir, store->text, hash, err);

	if (foreign)
		rc = find_backups(&backups, git_dir.text, hash, err);
	if (!rc && backups.count)
		rc = path_join(store, backups.items[backups.count - 1], "objects", err);
	string_list_release(&backups);
	return rc;
}

int foreign_alternates_borrow_tables(struct vcs_repo *repo, struct vcs_error *err)
{
	int rc = 0;

	for (size_t store = 1; !rc && store < odb_store_count(repo->odb); store++) {
		struct path lender;

		rc = path_parent(&lender, odb_store_path(repo->odb, store), err);
		if (rc || string_list_contains(&repo->table_lenders, lender.text))
			continue;
		/* As in map_set_open(), a table that does not open is passed over. */
		if (repo_borrow_tables(repo, lender.text, NULL) == VCS_ENOMEM)
			rc = error_no_memory(err);
	}
	return rc;
}

int foreign_alternates_follow(struct vcs_repo *repo, struct vcs_error *err)
{
	bool borrows_tables = false;
	struct odb *odb;
	int rc;

	if (odb_store_count(repo->odb) == 1 || repo->objects_from_environment)
		return 0;
	rc = odb_open_redirected(&odb, odb_store_path(repo->odb, 0), (struct extra_alternates){ 0 },
				 foreign_store_redirect, repo->hash, err);
	if (rc)
		return rc;
	odb_free(repo->odb);
	repo->odb = odb;
	odb_set_sharing(odb, &repo->sharing);
	rc = foreign_alternates_mark(odb, err);
	if (!rc)
		rc = map_is_borrowing(&borrows_tables, repo->common_dir, err);
	return rc || !borrows_tables ? rc : foreign_alternates_borrow_tables(repo, err);
}
