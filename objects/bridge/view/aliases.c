/* Aliases do not cross: on the other side their names are native ids. */

#include <stdlib.h>

#include "objects/bridge/view/state.h"
#include "objects/revision/alias.h"

/* A mirror clone has the aliases, but not yet the table that shows them to be such. */
static int derive_candidates(bool *any, const struct ref_list *refs, struct bridge *bridge,
			     struct vcs_error *err)
{
	struct oid_list tips = { 0 };
	struct oid_prefix digits;
	int rc = 0;

	for (size_t i = 0; !rc && i < refs->count; i++)
		if (alias_name_parse(&digits, refs->refs[i].name))
			rc = oid_list_add(&tips, &refs->refs[i].id, err);
	*any = tips.count;
	if (!rc && *any)
		rc = bridge_try_derive(bridge, &tips, err);
	free(tips.ids);
	return rc;
}

static bool is_own_alias(struct bridge *bridge, const struct ref *ref)
{
	struct oid_prefix digits;
	struct vcs_oid other;

	if (ref->target || !alias_name_parse(&digits, ref->name))
		return false;
	/* The peer's git could not even use a ref that is named like one of its full ids. */
	return digits.digits == 2 * bridge->other->digest_size ||
	       (bridge_other_id(&other, bridge, &ref->id) &&
		alias_name_fits(ref->name, &other, bridge->other));
}

int bridge_drop_aliases(struct ref_list *refs, struct ref_list *dropped, struct bridge *bridge,
			struct vcs_error *err)
{
	size_t kept = 0;
	bool any;
	int rc = derive_candidates(&any, refs, bridge, err);

	if (rc || !any)
		return rc;
	for (size_t i = 0; i < refs->count; i++) {
		struct ref *ref = &refs->refs[i];

		if (rc || !is_own_alias(bridge, ref)) {
			refs->refs[kept++] = *ref;
			continue;
		}
		if (dropped)
			rc = ref_list_add(dropped, ref, err);
		ref_release(ref);
	}
	refs->count = kept;
	return rc;
}

bool bridge_is_peers_alias(struct bridge *bridge, const struct ref *ref)
{
	const struct vcs_hash *hash = bridge->repo->hash;
	struct oid_prefix digits;
	struct vcs_oid own;

	return !ref->target && alias_name_parse(&digits, ref->name) &&
	       (digits.digits == 2 * hash->digest_size || !bridge_own_id(&own, bridge, &ref->id) ||
		alias_name_fits(ref->name, &own, hash));
}
