#include "objects/convert/fresh.h"

#include <stdlib.h>

#include "objects/store/bulk/inventory.h"

struct fresh_search {
	const struct job *job;
	struct reachable *haves; /* in the target; NULL if all that it stores will do */
	struct oid_list *fresh;
	bool met_known;
	bool wants_entries; /* the wants are trees and blobs */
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
	if (search->wants_entries)
		link.kind = LINK_ENTRY;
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

static int add_edge(void *search, const struct object_link *link, struct vcs_error *err)
{
	bool had = false;

	return link->kind == LINK_PARENT ? target_has(&had, search, *link, err) : 0;
}

/* The walk does not visit a parent that it has met as a want, but that is an edge commit too. */
static int step(struct object_walk *walk, struct vcs_error *err)
{
	const struct fresh_search *search = walk->context;
	const size_t commits = walk->trees.count;
	int rc = object_walk_step(walk, err);

	if (rc || !search->haves || walk->trees.count <= commits)
		return rc;
	return object_each_link(VCS_OBJECT_COMMIT, buffer_span(&walk->body),
				search->job->known.from, add_edge, walk->context, err);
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
		rc = step(&walk, err);
	if (met_known && search.met_known)
		*met_known = true;
	object_walk_release(&walk);
	odb_reader_release(&reader);
	return rc;
}

static int finish_walk(struct object_walk *walk, struct vcs_error *err)
{
	int rc = 0;

	while ((!rc || status_is_damage(rc)) && !object_walk_is_done(walk))
		rc = step(walk, err);
	return status_is_damage(rc) ? 0 : rc;
}

static int want(void *walk, const struct vcs_oid *id, struct vcs_error *err)
{
	return object_walk_want(walk, id, err);
}

/* Trees and blobs go to @entries instead: the haves find them only once the edges are known. */
static int walk_history(struct oid_list *entries, struct object_walk *walk, const struct job *job,
			struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < job->input.root_count; i++) {
		const struct vcs_oid *id = &job->roots[i].id;
		struct object_info info;

		if (job->roots[i].is_gitlink)
			continue;
		if (!odb_read_info(&info, walk->reader, id, NULL) &&
		    (info.type == VCS_OBJECT_TREE || info.type == VCS_OBJECT_BLOB))
			rc = oid_list_add(entries, id, err);
		else
			rc = want(walk, id, err);
	}
	return rc ? rc : finish_walk(walk, err);
}

/* An index mostly holds the files of HEAD. */
static int add_head_as_edge(struct fresh_search *search, struct vcs_error *err)
{
	struct object_link head = { .kind = LINK_PARENT };
	bool had = false;

	if (refs_resolve(&head.id, search->job->input.source, "HEAD", NULL))
		return 0;
	return target_has(&had, search, head, err);
}

/* A damaged index could hide objects. */
static int verify_own_indexes(struct odb *odb, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc = odb_list_packs(&packs, &count, odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < count && !packs[i].store; i++)
		rc = pack_verify_index(packs[i].pack, err);
	free(packs);
	return rc;
}

int job_find_unshared(struct oid_list *out, bool *met_known, const struct job *job,
		      struct reachable *haves, struct vcs_error *err)
{
	struct fresh_search search = { job, haves, .fresh = out };
	struct odb_reader reader = { .odb = job->input.source->odb };
	struct object_walk walk = { &reader, &job->shallow, .visit = visit, .context = &search };
	struct oid_list entries = { 0 };
	int rc = verify_own_indexes(reader.odb, err);

	if (!rc)
		rc = walk_history(&entries, &walk, job, err);
	if (!rc && entries.count)
		rc = add_head_as_edge(&search, err);
	search.wants_entries = true;
	for (size_t i = 0; !rc && i < entries.count; i++)
		rc = want(&walk, &entries.ids[i], err);
	if (!rc)
		rc = finish_walk(&walk, err);
	/* What no root reaches may be pruned anyway, so any copy in the target will do. */
	search.haves = NULL;
	if (!rc && !job->input.reachable_only)
		rc = each_own_object(reader.odb, want, &walk, err);
	if (!rc)
		rc = finish_walk(&walk, err);
	*met_known = search.met_known;
	free(entries.ids);
	object_walk_release(&walk);
	odb_reader_release(&reader);
	return rc;
}
