#include "objects/bridge/client/push/remote_refs.h"

#include <stdlib.h>

int remote_value_translate(struct vcs_oid *out, struct bridge *bridge, const char *name,
			   const struct vcs_oid *other_id, struct vcs_error *err)
{
	int rc = bridge_own_value(out, bridge, name, other_id, err);

	/* git then says "fetch first" or "stale info", and shows the remote's digits. */
	if (!rc && oid_is_zero(out))
		*out = oid_padded(other_id, bridge->repo->hash);
	return rc;
}

static int add_have(struct remote_refs *out, struct bridge *bridge, const struct vcs_oid *other_id,
		    struct vcs_error *err)
{
	struct vcs_oid id;

	return bridge_own_id(&id, bridge, other_id) ?
		       oid_set_add(NULL, NULL, &out->haves, &id, err) :
		       0;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct remote_ref *)a)->name, ((const struct remote_ref *)b)->name);
}

int remote_refs_translate(struct remote_refs *out, struct bridge *bridge,
			  const struct advert *theirs, struct vcs_error *err)
{
	int rc = bridge_has_all(bridge, &theirs->refs) ? 0 : bridge_derive_refs(bridge, err);

	if (!rc && !(out->items = array_new(theirs->refs.count, sizeof(*out->items))))
		rc = error_no_memory(err);
	for (size_t i = 0; !rc && i < theirs->refs.count; i++) {
		const struct ref *ref = &theirs->refs.refs[i];
		struct remote_ref *item;

		/* `git push --mirror` would delete them. */
		if (bridge_is_peers_alias(bridge, ref))
			continue;
		item = &out->items[out->count++];
		item->theirs = ref;
		rc = bridge_ref_name(&item->name, bridge, ref->name, MAP_OTHER, err);
		if (!rc)
			rc = remote_value_translate(&item->id, bridge, ref->name, &ref->id, err);
		if (!rc)
			rc = add_have(out, bridge, &ref->id, err);
	}
	for (size_t i = 0; !rc && i < theirs->haves.count; i++)
		rc = add_have(out, bridge, &theirs->haves.ids[i], err);
	if (!rc)
		qsort(out->items, out->count, sizeof(*out->items), compare_names);
	return rc;
}

const struct remote_ref *remote_refs_find(const struct remote_refs *refs, const char *name)
{
	const struct remote_ref key = { .name = (char *)name };

	return bsearch(&key, refs->items, refs->count, sizeof(key), compare_names);
}

int remote_refs_list(struct ref_list *out, const struct remote_refs *refs, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < refs->count; i++)
		rc = ref_list_add(
			out, &(struct ref){ refs->items[i].name, .id = refs->items[i].id }, err);
	return rc;
}

void remote_refs_release(struct remote_refs *refs)
{
	for (size_t i = 0; i < refs->count; i++)
		free(refs->items[i].name);
	free(refs->items);
	oid_set_release(&refs->haves);
	*refs = (struct remote_refs){ 0 };
}
