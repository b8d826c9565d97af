#include "objects/repo/foreign_alternates.h"

#include "objects/repo/backups.h"
#include "objects/repo/format.h"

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
	buffer_append_string(&text, ". Then `git repack -a -d` copies what is borrowed");
	string_list_release(&backups);
	return odb_set_foreign(odb, store, buffer_detach(&text), err);
}

int foreign_alternates_mark(struct odb *odb, struct vcs_error *err)
{
	int rc = 0;

	for (size_t store = 1; !rc && store < odb_store_count(odb); store++) {
		const struct vcs_hash *hash = NULL;
		struct path git_dir;

		rc = path_parent(&git_dir, odb_store_path(odb, store), err);
		if (!rc && string_ends_with(odb_store_path(odb, store), "/objects"))
			rc = read_hash(&hash, git_dir.text, err);
		if (hash && hash != odb_hash(odb))
			rc = explain(odb, store, git_dir.text, hash, err);
	}
	return rc;
}
