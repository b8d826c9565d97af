#include "objects/revision/alias.h"

#include <stdio.h>
#include <stdlib.h>

#define REPLACE_REFS "refs/replace/"

bool alias_name_parse(struct oid_prefix *out, const char *name)
{
	struct span digits = span_of_string(name);

	return cursor_skip_prefix(&digits, ALIAS_PREFIX) && digits.size >= ALIAS_MIN_DIGITS &&
	       oid_prefix_parse(out, digits);
}

bool alias_name_fits(const char *name, const struct vcs_oid *id, const struct vcs_hash *hash)
{
	struct oid_prefix digits;

	return alias_name_parse(&digits, name) && digits.digits <= 2 * hash->digest_size &&
	       oid_prefix_matches(&digits, id->bytes, hash);
}

bool alias_find_replaced(struct vcs_oid *out, const struct vcs_repo *repo,
			 const struct map_table *table, const struct vcs_oid *old_id)
{
	char name[sizeof(REPLACE_REFS) + OID_MAX_HEX_SIZE];
	struct map_pair pair;

	if (!table || !map_table_find(&pair, table, MAP_OTHER, old_id))
		pair.own = oid_padded(old_id, repo->hash);
	snprintf(name, sizeof(name), REPLACE_REFS "%s", oid_hex(&pair.own, repo->hash).text);
	return !refs_resolve(out, repo, name, NULL);
}

static bool is_alias_under(const struct ref *ref, const struct oid_prefix *digits,
			   const struct vcs_repo *repo, const struct map_table *table,
			   const struct vcs_hash *other)
{
	struct map_pair pair;
	struct vcs_oid id;

	if (table && map_table_find(&pair, table, MAP_OWN, &ref->id) &&
	    alias_name_fits(ref->name, &pair.other, other))
		return true;
	return digits->digits == 2 * other->digest_size &&
	       alias_find_replaced(&id, repo, table, &digits->id) && oid_equal(&id, &ref->id);
}

bool ref_is_alias(const struct ref *ref, const struct vcs_repo *repo, const struct map_set *maps,
		  const struct vcs_hash *other)
{
	const struct map_table *table;
	struct oid_prefix digits;

	if (ref->target || !alias_name_parse(&digits, ref->name))
		return false;
	if (other)
		return is_alias_under(ref, &digits, repo, map_set_find(maps, other), other);
	for (size_t i = 0; (table = map_set_at(maps, i)); i++)
		if (is_alias_under(ref, &digits, repo, table, map_table_hash(table, MAP_OTHER)))
			return true;
	return false;
}

int refs_drop_aliases(struct ref_list *refs, struct vcs_repo *repo, const struct vcs_hash *other,
		      struct vcs_error *err)
{
	const struct map_set *maps;
	size_t kept = 0;
	int rc = repo_maps(&maps, repo, err);

	if (rc)
		return rc;
	for (size_t i = 0; i < refs->count; i++) {
		if (ref_is_alias(&refs->refs[i], repo, maps, other))
			ref_release(&refs->refs[i]);
		else
			refs->refs[kept++] = refs->refs[i];
	}
	refs->count = kept;
	return 0;
}

int alias_would_shadow(bool *out, const struct vcs_repo *repo, const struct oid_prefix *digits,
		       const struct vcs_oid *id, struct vcs_error *err)
{
	struct oid_list found = { 0 };
	int rc = digits->digits <= 2 * repo->hash->digest_size ?
			 odb_find_prefix(&found, repo->odb, digits, 2, err) :
			 0;

	*out = found.count > 1 || (found.count && !oid_equal(&found.ids[0], id));
	free(found.ids);
	return rc;
}
