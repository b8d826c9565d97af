#include "api/map.h"

#include <stdlib.h>

#include "api/arguments.h"
#include "api/handle.h"

static int explain_choice(const struct map_set *maps, const struct vcs_hash *other,
			  struct vcs_error *err)
{
	const struct map_table *table;
	struct buffer flags = { 0 };
	int rc;

	for (size_t i = 0; (table = map_set_at(maps, i)); i++)
		buffer_printf(&flags, "%s--compat=%s", i ? " or " : "",
			      map_table_hash(table, MAP_OTHER)->name);
	if (other)
		rc = error_set(
			err, VCS_ENOTFOUND,
			"there is no table for %s; try %s, or compute one with 'vcs map build --compat=%s'",
			other->name, buffer_string(&flags), other->name);
	else
		rc = error_set(err, VCS_ECHOICE, "there are several tables; pick one with %s",
			       buffer_string(&flags));
	buffer_release(&flags);
	return rc;
}

int map_choose(struct vcs_map **out, struct vcs_repository *repo, const struct vcs_hash *other,
	       bool may_be_all, struct vcs_error *err)
{
	const char *dir = repo->inner->common_dir;
	struct vcs_map *map = calloc(1, sizeof(*map));
	int rc = map ? map_set_open(&map->set, dir, repo->inner->hash, err) : error_no_memory(err);

	if (!rc && !map_set_at(map->set, 0))
		rc = error_set(
			err, VCS_ENOTFOUND,
			"%s has no translation table; 'vcs map build --compat=%s' computes one",
			dir, other ? other->name : "ALG");
	if (!rc && other)
		map->table = map_set_find(map->set, other);
	else if (!rc && !map_set_at(map->set, 1))
		map->table = map_set_at(map->set, 0);
	if (!rc && !map->table && (other || !may_be_all))
		rc = explain_choice(map->set, other, err);
	if (rc)
		vcs_map_free(map);
	*out = rc ? NULL : map;
	return rc;
}

int map_choose_hash(const struct vcs_hash **other, struct vcs_repository *repo,
		    struct vcs_error *err)
{
	struct vcs_map *map = NULL;
	int rc = *other ? 0 : map_choose(&map, repo, NULL, false, err);

	if (map)
		*other = map_table_hash(map->table, MAP_OTHER);
	vcs_map_free(map);
	return rc;
}

int vcs_map_open(struct vcs_map **out, struct vcs_repository *repo, const struct vcs_hash *other,
		 struct vcs_error *err)
{
	int rc = check_object_format(other, err);

	*out = NULL;
	return rc ? rc : map_choose(out, repo, other, false, err);
}

void vcs_map_free(struct vcs_map *map)
{
	if (map && map->set)
		map_set_free(map->set);
	free(map);
}

static int look_up(struct vcs_oid *out, const struct vcs_map *map, enum map_side side,
		   const struct vcs_oid *id, struct vcs_error *err)
{
	const struct vcs_hash *hash = map_table_hash(map->table, side);
	struct map_pair pair;

	if (!map_table_find(&pair, map->table, side, id))
		return error_set(err, VCS_ENOTFOUND,
				 "the table lacks the %s id %s; `vcs map build` adds new objects",
				 hash->name, oid_hex(id, hash).text);
	*out = side == MAP_OWN ? pair.other : pair.own;
	return 0;
}

int vcs_map_to_other(struct vcs_oid *out, const struct vcs_map *map, const struct vcs_oid *own,
		     struct vcs_error *err)
{
	return look_up(out, map, MAP_OWN, own, err);
}

int vcs_map_to_own(struct vcs_oid *out, const struct vcs_map *map, const struct vcs_oid *other,
		   struct vcs_error *err)
{
	return look_up(out, map, MAP_OTHER, other, err);
}

int vcs_map_derive(struct vcs_oid *out, struct vcs_repository *repo, const struct vcs_oid *id,
		   const struct vcs_hash *hash, struct vcs_error *err)
{
	const struct vcs_oid own = *id; /* which @out may be */
	int rc = check_object_format(hash, err);

	if (!rc && (!repo->other_ids || repo->other_hash != hash)) {
		repository_forget_other_ids(repo);
		repo->other_hash = hash;
		rc = other_ids_open(&repo->other_ids, repo->inner, hash, err);
	}
	return rc ? rc : other_ids_id(out, repo->other_ids, &own, err);
}

int map_build(struct table_growth *out, struct vcs_report **report, struct vcs_repository *repo,
	      const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, NULL, err);

	repository_forget_other_ids(repo);
	if (!rc)
		rc = repo_check_unquarantined(repo->inner, "build a table", err);
	if (!rc)
		rc = map_choose_hash(&call.options.hash, repo, err);
	if (!rc)
		rc = table_build(out, &call.report->inner, repo->inner, &call.options, err);
	return convert_call_end(report, &call, rc);
}

int map_import(struct import_counts *out, struct vcs_repository *repo, const struct map_text *text,
	       const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, NULL, err);

	repository_forget_other_ids(repo);
	if (!rc)
		rc = table_import(out, repo->inner, text, &call.options, err);
	return convert_call_end(NULL, &call, rc);
}

int map_verify(struct table_verdict *out, struct vcs_repository *repo,
	       const struct vcs_convert_options *options, struct vcs_error *err)
{
	struct convert_call call;
	int rc = convert_call_begin(&call, options, NULL, err);

	if (!rc)
		rc = table_verify(out, repo->inner, &call.options, err);
	return convert_call_end(NULL, &call, rc);
}
