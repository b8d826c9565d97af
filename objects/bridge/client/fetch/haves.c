#include "objects/bridge/client/fetch/haves.h"

#include <stdlib.h>

#include "objects/revision/history.h"
#include "objects/revision/revision.h"

/* What is damaged, or is no commit, is only not offered. */
static bool peel_to_commit(struct vcs_oid *id, struct revision_parser *parser)
{
	return !oid_is_zero(id) && !revision_peel(id, parser, VCS_OBJECT_COMMIT, NULL);
}

static int ignore_damage(UNUSED void *context, UNUSED const char *name,
			 UNUSED const struct vcs_error *damage, UNUSED struct vcs_error *err)
{
	return 0;
}

/* A server stops listening once it has any common ancestor, so the nearest ones go first. */
static int add_previous_value(struct haves *haves, const struct ref_list *refs, const char *name,
			      struct vcs_error *err)
{
	struct span branch = span_of_string(name);
	const struct ref *ref = NULL;
	struct path tracking;

	if (cursor_skip_prefix(&branch, "refs/heads/") &&
	    !path_format(&tracking, NULL, "refs/remotes/%s/%.*s", haves->remote_name,
			 SPAN_ARG(branch)))
		ref = ref_list_find(refs, tracking.text);
	ref = ref ? ref : ref_list_find(refs, name);
	if (!ref || !oid_set_contains(&haves->tips, &ref->id))
		return 0;
	return oid_list_add(&haves->first, &ref->id, err);
}

static int find_tips(struct haves *haves, struct vcs_error *err)
{
	struct revision_parser parser = { .repo = haves->bridge->repo };
	struct ref_list refs = { 0 };
	struct vcs_oid id;
	int rc = refs_list_lenient(&refs, parser.repo, ignore_damage, NULL, err);

	for (size_t i = 0; !rc && i < refs.count + haves->shared->count; i++) {
		if (i >= refs.count)
			id = haves->shared->ids[i - refs.count];
		else
			id = oid_is_zero(&refs.refs[i].peeled) ? refs.refs[i].id :
								 refs.refs[i].peeled;
		if (!oid_set_contains(&haves->tips, &id) && peel_to_commit(&id, &parser))
			rc = oid_set_add(NULL, NULL, &haves->tips, &id, err);
	}
	if (!rc && !refs_resolve(&id, parser.repo, "HEAD", NULL) && peel_to_commit(&id, &parser))
		rc = oid_set_add(NULL, NULL, &haves->tips, &id, err);
	for (size_t i = 0; !rc && i < haves->wanted->count; i++)
		rc = add_previous_value(haves, &refs, haves->wanted->refs[i].name, err);
	ref_list_release(&refs);
	revision_parser_release(&parser);
	return rc;
}

/* Starts over, without the ancestors of what the server has acknowledged. */
static int begin_walk(struct haves *haves, const struct oid_list *common, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc;

	history_free(haves->history);
	haves->common_count = common->count;
	rc = history_open(&haves->history, haves->bridge->repo, err);
	for (size_t i = 0; !rc && i < haves->tips.list.count; i++)
		rc = history_add(haves->history, &haves->tips.list.ids[i], false, err);
	for (size_t i = 0; !rc && i < common->count; i++)
		if (bridge_own_id(&id, haves->bridge, &common->ids[i]))
			rc = history_add(haves->history, &id, true, err);
	return rc;
}

int haves_offer(struct haves *haves, struct acks *acks, size_t count, struct vcs_error *err)
{
	const size_t goal = acks->offered.list.count + count;
	int rc = haves->history ? 0 : find_tips(haves, err);

	if (!rc && (!haves->history || haves->common_count != acks->common.list.count))
		rc = begin_walk(haves, &acks->common.list, err);
	while (!rc && acks->offered.list.count < goal) {
		struct vcs_oid own, other;

		if (haves->first_taken < haves->first.count)
			own = haves->first.ids[haves->first_taken++];
		else if ((rc = history_next(&own, haves->history, err)) || oid_is_zero(&own))
			break;
		if (bridge_other_id(&other, haves->bridge, &own))
			rc = oid_set_add(NULL, NULL, &acks->offered, &other, err);
	}
	return rc;
}

void haves_release(struct haves *haves)
{
	oid_set_release(&haves->tips);
	free(haves->first.ids);
	history_free(haves->history);
}
