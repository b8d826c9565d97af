#include "objects/bridge/client/fetch/listing.h"

#include "objects/bridge/client/fetch/download.h"
#include "objects/convert/refs/names.h"

struct ref_lister {
	struct bridge *bridge;
	const struct git_request *request;
	struct ref_list theirs;
	size_t unfetched;
	const char *first_unfetched;
};

/* A replace ref is named after an id, so its name there is not known before its object is. */
static int forward_prefixes(struct string_list *out, const struct string_list *prefixes,
			    struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < prefixes->count; i++)
		rc = string_list_add(out,
				     string_starts_with(prefixes->items[i], REPLACE_PREFIX) ?
					     REPLACE_PREFIX :
					     prefixes->items[i],
				     err);
	return rc;
}

/* git takes an id under the remote's hash for the name of a ref, so it is listed as one. */
static int add_old_ids(struct ref_lister *self, struct vcs_error *err)
{
	const struct string_list *names = &self->request->names;
	int rc = 0;

	for (size_t i = 0; !rc && i < names->count; i++) {
		struct ref ref = { .name = names->items[i] };

		if (oid_parse(&ref.id, span_of_string(ref.name), self->bridge->other) &&
		    !oid_is_zero(&ref.id))
			rc = ref_list_add(&self->theirs, &ref, err);
	}
	return rc;
}

static int list_theirs(struct ref_lister *self, struct upstream *upstream, struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	int rc = forward_prefixes(&prefixes, &self->request->prefixes, err);

	if (!rc)
		rc = forward_prefixes(&prefixes, &self->request->names, err);
	if (!rc)
		rc = upstream_list(&self->theirs, upstream, &prefixes, err);
	string_list_release(&prefixes);
	return rc ? rc : add_old_ids(self, err);
}

static bool is_wanted(const struct git_request *request, const char *name)
{
	if (git_request_is_narrowed(request))
		return string_starts_with(name, REPLACE_PREFIX) ||
		       git_request_covers(request, name);
	return !strcmp(name, "HEAD") || string_starts_with(name, "refs/heads/") ||
	       string_starts_with(name, "refs/tags/");
}

static int download_wanted(struct ref_lister *self, struct upstream *upstream, bool is_clone,
			   struct vcs_error *err)
{
	struct ref_list tips = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < self->theirs.count; i++) {
		const struct ref *ref = &self->theirs.refs[i];

		if (!oid_is_zero(&ref->id) && is_wanted(self->request, ref->name))
			rc = ref_list_add(&tips, ref, err);
	}
	if (!rc)
		rc = download_tips(self->bridge, upstream, &tips, is_clone, err);
	ref_list_release(&tips);
	return rc;
}

static int translate_value(struct ref *own, struct ref_lister *self, const struct ref *ref,
			   struct vcs_error *err)
{
	struct bridge *bridge = self->bridge;
	int rc = bridge_own_value(&own->id, bridge, ref->target ? ref->target : ref->name, &ref->id,
				  err);

	if (rc)
		return rc;
	/* Leaving it out would have `git remote prune` delete what tracks it. */
	if (oid_is_zero(&own->id)) {
		own->id = oid_padded(&ref->id, bridge->repo->hash);
		own->peeled = oid_padded(&ref->peeled, bridge->repo->hash);
		if (!self->unfetched++)
			self->first_unfetched = ref->name;
		return 0;
	}
	if (oid_is_zero(&ref->peeled) || bridge_own_id(&own->peeled, bridge, &ref->peeled))
		return 0;
	return error_set(err, VCS_ECORRUPT, "the remote says that %s names %s, but it does not",
			 ref->name, oid_hex(&ref->peeled, bridge->other).text);
}

static int add_translated(struct ref_list *out, struct ref_lister *self, const struct ref *ref,
			  struct vcs_error *err)
{
	struct ref own = { 0 };
	int rc = bridge_ref_name(&own.name, self->bridge, ref->name, MAP_OTHER, err);

	if (!rc && git_request_covers(self->request, own.name)) {
		if (ref->target)
			rc = bridge_ref_name(&own.target, self->bridge, ref->target, MAP_OTHER,
					     err);
		if (!rc && !oid_is_zero(&ref->id))
			rc = translate_value(&own, self, ref, err);
		if (!rc)
			rc = ref_list_add(out, &own, err);
	}
	ref_release(&own);
	return rc;
}

int listing_make(struct ref_list *out, struct bridge *bridge, struct upstream *upstream,
		 const struct git_request *request, bool is_clone, struct vcs_error *err)
{
	struct ref_lister self = { bridge, .request = request };
	int rc = list_theirs(&self, upstream, err);

	if (!rc)
		rc = download_wanted(&self, upstream, is_clone, err);
	for (size_t i = 0; !rc && i < self.theirs.count; i++)
		if (!bridge_is_peers_alias(bridge, &self.theirs.refs[i]))
			rc = add_translated(out, &self, &self.theirs.refs[i], err);
	if (!rc && self.unfetched && upstream->remote->verbosity)
		bridge_warn(
			bridge,
			"refs that were never fetched (%zu, such as %s) are listed with the remote's %s ids, %s",
			self.unfetched, self.first_unfetched, bridge->other->name,
			bridge->other->digest_size < bridge->repo->hash->digest_size ? "padded" :
										       "cut short");
	ref_list_release(&self.theirs);
	return rc;
}
