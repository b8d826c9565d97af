#include "cli/map/choose.h"

static int explain_choice(const struct map_set *maps, const struct vcs_hash *compat,
			  struct vcs_error *err)
{
	const struct map_table *table;
	struct buffer flags = { 0 };
	int rc;

	for (size_t i = 0; (table = map_set_at(maps, i)); i++)
		buffer_printf(&flags, "%s--compat=%s", i ? " or " : "",
			      map_table_hash(table, MAP_OTHER)->name);
	if (compat)
		rc = error_set(err, VCS_ENOTFOUND, "there is no table for %s; try %s", compat->name,
			       buffer_string(&flags));
	else
		rc = error_set(err, VCS_ECHOICE, "there are several tables; pick one with %s",
			       buffer_string(&flags));
	buffer_release(&flags);
	return rc;
}

int table_choose(const struct map_table **out, struct vcs_repo *repo, const struct vcs_hash *compat,
		 struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	if (rc)
		return rc;
	if (!map_set_at(maps, 0))
		return error_set(
			err, VCS_ENOTFOUND,
			"%s has no translation table; 'vcs map build --compat=ALG' computes one",
			repo->common_dir);
	*out = compat ? map_set_find(maps, compat) : map_set_at(maps, 0);
	return !*out || (!compat && map_set_at(maps, 1)) ? explain_choice(maps, compat, err) : 0;
}

int table_choose_hash(const struct vcs_hash **compat, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct map_table *table;
	int rc;

	if (*compat)
		return 0;
	rc = table_choose(&table, repo, NULL, err);
	if (!rc)
		*compat = map_table_hash(table, MAP_OTHER);
	return rc;
}

int table_choose_any(const struct map_set **maps, const struct map_table **only,
		     struct vcs_repo *repo, const struct vcs_hash *compat, struct vcs_error *err)
{
	int rc = repo_maps(maps, repo, err);

	*only = NULL;
	return rc || (!compat && map_set_at(*maps, 1)) ? rc : table_choose(only, repo, compat, err);
}
