#include <stdlib.h>

#include "objects/bridge/server/upload/session.h"

#define REPLACE_REFS "refs/replace/"

/* Sorted, and none is the start of another, so only the last one up to a name can match it. */
struct prefix_set {
	const char **items;
	size_t count;
	bool may_match_replace_refs;
};

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int prefix_set_build(struct prefix_set *out, const struct string_list *prefixes,
			    struct vcs_error *err)
{
	if (!prefixes || !prefixes->count)
		return 0;
	out->items = array_new(prefixes->count, sizeof(*out->items));
	if (!out->items)
		return error_no_memory(err);
	memcpy(out->items, prefixes->items, prefixes->count * sizeof(*out->items));
	qsort(out->items, prefixes->count, sizeof(*out->items), compare_strings);
	for (size_t i = 0; i < prefixes->count; i++) {
		const char *prefix = out->items[i];

		out->may_match_replace_refs |= string_starts_with(prefix, REPLACE_REFS);
		if (!out->count || !string_starts_with(prefix, out->items[out->count - 1]))
			out->items[out->count++] = prefix;
	}
	return 0;
}

static bool matches(const struct prefix_set *prefixes, const char *name)
{
	size_t low = 0, high = prefixes->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(prefixes->items[middle], name) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return !prefixes->count || (low && string_starts_with(name, prefixes->items[low - 1]));
}

/* Spares deriving ids for the rest. A replace ref's name is not the client's yet. */
static void keep_candidates(struct ref_list *refs, const struct prefix_set *prefixes)
{
	size_t kept = 0;

	for (size_t i = 0; i < refs->count; i++) {
		const char *name = refs->refs[i].name;

		if (matches(prefixes, name) ||
		    (prefixes->may_match_replace_refs && string_starts_with(name, REPLACE_REFS)))
			refs->refs[kept++] = refs->refs[i];
		else
			ref_release(&refs->refs[i]);
	}
	refs->count = kept;
}

static int compare_shown(const void *a, const void *b)
{
	return strcmp(((const struct shown_ref *)a)->ref.name,
		      ((const struct shown_ref *)b)->ref.name);
}

static void keep_shown(struct shown_refs *shown, const struct ref_list *own,
		       const struct prefix_set *prefixes)
{
	size_t kept = 0;

	for (size_t i = 0; i < shown->count; i++) {
		struct ref *ref = &shown->items[i].ref;
		bool is_unborn = oid_is_zero(&own->refs[i].id);

		if ((is_unborn || !oid_is_zero(&ref->id)) && matches(prefixes, ref->name))
			shown->items[kept++] = shown->items[i];
		else
			ref_release(ref);
	}
	shown->count = kept;
	qsort(shown->items, kept, sizeof(*shown->items), compare_shown);
}

int upload_show_refs(struct shown_refs *out, struct upload *upload,
		     const struct string_list *prefixes, struct vcs_error *err)
{
	struct prefix_set set = { 0 };
	struct ref_list own = { 0 };
	int rc = prefix_set_build(&set, prefixes, err);

	if (!rc)
		rc = visible_refs_list(&own, NULL, &upload->visibility, upload->serving->repo, err);
	keep_candidates(&own, &set);
	if (!rc)
		rc = bridge_drop_aliases(&own, NULL, &upload->bridge, err);
	if (!rc && !(out->items = array_new(own.count, sizeof(*out->items))))
		rc = error_no_memory(err);
	if (!rc) {
		out->count = own.count;
		rc = bridge_show_refs(out->items, &upload->bridge, own.refs, own.count, true, err);
	}
	if (!rc)
		keep_shown(out, &own, &set);
	ref_list_release(&own);
	free(set.items);
	return rc;
}

static int compare_name(const void *name, const void *shown)
{
	return strcmp(name, ((const struct shown_ref *)shown)->ref.name);
}

const struct shown_ref *shown_refs_find(const struct shown_refs *refs, const char *name)
{
	if (!refs->count)
		return NULL;
	return bsearch(name, refs->items, refs->count, sizeof(*refs->items), compare_name);
}

void shown_refs_release(struct shown_refs *refs)
{
	for (size_t i = 0; i < refs->count; i++)
		ref_release(&refs->items[i].ref);
	free(refs->items);
	*refs = (struct shown_refs){ 0 };
}
