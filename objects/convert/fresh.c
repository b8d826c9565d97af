#include "objects/convert/fresh.h"

struct fresh_search {
	const struct job *job;
	struct reachable *haves; /* in the target; NULL if all that it stores will do */
	struct oid_list *fresh;
	bool met_known;
};

static int target_has(bool *out, struct fresh_search *search, struct object_link link,
		      struct vcs_error *err)
{
	struct map_pair pair;
	int rc;

	if (!known_ids_find(&pair, &search->job->known, &link.id))
		return 0;
	link.id = pair.other;
	rc = odb_exists(search->job->input.converted, &link.id, err);
	/* What the target lacks, or has damaged, is converted again. */
	if (rc)
		return rc == VCS_ENOMEM ? rc : 0;
	*out = search->met_known = true;
	return search->haves ? reachable_has(out, search->haves, &link, err) : 0;
}

static int visit(void *context, bool *follow, const struct object_link *link, struct vcs_error *err)
{
	struct fresh_search *search = context;
	bool had = false;
	int rc = target_has(&had, search, *link, err);

	if (!rc && !had)
		rc = odb_exists(search->job->input.source->odb, &link->id, err);
	*follow = !rc && !had;
	if (*follow)
		return oid_list_add(search->fresh, &link->id, err);
	/* The pipeline tells what needs a missing object. */
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int job_find_fresh(struct oid_list *out, bool *met_known, const struct job *job,
		   struct reachable *haves, const struct oid_list *more, struct vcs_error *err)
{
	struct fresh_search search = { job, haves, .fresh = out };
	struct odb_reader reader = { .odb = job->input.source->odb };
	struct object_walk walk = { &reader, &job->shallow, .visit = visit, .context = &search };
	int rc = 0;

	for (size_t i = 0; !rc && i < job->input.root_count; i++)
		rc = object_walk_want(&walk, &job->roots[i].id, err);
	for (size_t i = 0; !rc && more && i < more->count; i++)
		rc = object_walk_want(&walk, &more->ids[i], err);
	while (!rc && !object_walk_is_done(&walk))
		rc = object_walk_step(&walk, err);
	if (met_known && search.met_known)
		*met_known = true;
	object_walk_release(&walk);
	odb_reader_release(&reader);
	return rc;
}
