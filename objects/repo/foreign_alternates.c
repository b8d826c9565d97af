#include "objects/repo/foreign_alternates.h"

#include <stdlib.h>

#include "objects/repo/format.h"

/* NULL unless @git_dir has a config that we understand. */
static int read_hash(const struct vcs_hash **out, const char *git_dir, struct vcs_error *err)
{
	struct repo_format format;
	int rc = repo_format_read(&format, git_dir, git_dir, err);

	*out = !rc && format.version >= 0 ? format.hash : NULL;
	return rc == VCS_ENOMEM ? rc : 0;
}

struct alternates_search {
	const struct vcs_hash *hash;
	const char *git_dir;
	struct path found; /* empty until then */
};

/* Looks for the newest in a @shelf of the repository that is the first @top bytes of the path. */
static int search_shelf(struct alternates_search *search, int top, const char *shelf,
			struct vcs_error *err)
{
	struct string_list names = { 0 };
	unsigned long newest = 0;
	struct path dir, kept;
	int rc = path_format(&dir, err, "%.*s/%s", top, search->git_dir, shelf);

	if (!rc)
		rc = dir_list(&names, dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		unsigned long number = strtoul(names.items[i], NULL, 10);
		const struct vcs_hash *hash = NULL;

		rc = path_format(&kept, err, "%s/%s%s", dir.text, names.items[i],
				 search->git_dir + top);
		if (!rc && number > newest)
			rc = read_hash(&hash, kept.text, err);
		if (hash == search->hash) {
			search->found = kept;
			newest = number;
		}
	}
	string_list_release(&names);
	return rc == VCS_ENOMEM ? rc : 0;
}

/* What a submodule was is kept in its superproject, so each directory above is tried too. */
static int find_old_repository(struct alternates_search *search, struct vcs_error *err)
{
	static const char *const shelves[] = { "vcs/backups", "vcs/discarded" };
	int rc = 0;

	for (int top = (int)strlen(search->git_dir); top > 0; top--) {
		if (search->git_dir[top] && search->git_dir[top] != '/')
			continue;
		for (size_t i = 0; !rc && !search->found.text[0] && i < ARRAY_SIZE(shelves); i++)
			rc = search_shelf(search, top, shelves[i], err);
	}
	return rc;
}

static int explain(struct odb *odb, size_t store, const char *git_dir, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct alternates_search search = { .hash = odb_hash(odb), .git_dir = git_dir };
	const char *own = search.hash->name;
	struct buffer text = { 0 };
	int rc = find_old_repository(&search, err);

	if (rc)
		return rc;
	buffer_printf(&text, "the alternate %s uses %s, not %s. ", odb_store_path(odb, store),
		      hash->name, own);
	if (search.found.text[0])
		buffer_printf(&text, "Its %s objects are in %s/objects; name that", own,
			      search.found.text);
	else
		buffer_printf(&text,
			      "`vcs convert --hash=%s %s DIR` gives its %s objects back; name "
			      "DIR/objects",
			      own, git_dir, own);
	buffer_printf(&text, " instead in %s/info/alternates%s", odb_store_path(odb, 0),
		      store > 1 ? ", or in the alternate that names it" : "");
	buffer_append_string(&text, ". Then `git repack -a -d` copies what is borrowed");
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
