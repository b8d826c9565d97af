#include "vcs/map.h"

#include <stdlib.h>

#include "api/arguments.h"
#include "api/handle.h"

struct vcs_map {
	struct map_set *set; /* its own, since a write replaces the repository's */
	const struct map_table *table;
};

int vcs_map_open(struct vcs_map **out, struct vcs_repository *repo, const struct vcs_hash *other,
		 struct vcs_error *err)
{
	const struct vcs_repo *inner = repo->inner;
	struct vcs_map *map = calloc(1, sizeof(*map));
	int rc = map ? check_object_format(other, err) : error_no_memory(err);

	if (!rc)
		rc = map_set_open(&map->set, inner->common_dir, inner->hash, err);
	if (!rc)
		map->table = map_set_find(map->set, other);
	if (!rc && !map->table)
		rc = error_set(err, VCS_ENOTFOUND,
			       "%s has no %s table; `vcs map build --compat=%s` computes one",
			       inner->common_dir, other->name, other->name);
	if (rc)
		vcs_map_free(map);
	*out = rc ? NULL : map;
	return rc;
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

	if (!rc && (!repo->names || repo->names_hash != hash)) {
		repository_forget_names(repo);
		repo->names_hash = hash;
		rc = other_ids_open(&repo->names, repo->inner, hash, err);
	}
	return rc ? rc : other_ids_id(out, repo->names, &own, err);
}
