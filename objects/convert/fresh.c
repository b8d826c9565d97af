#include "objects/convert/fresh.h"

#include <stdlib.h>

struct search {
	const struct job *job;
	struct odb_reader reader;    /* of the source */
	struct reachable *reachable; /* in the target; NULL if all that it has will do */
	struct oid_list *fresh;
	bool met_known;
	struct oid_set seen;
	struct oid_list unread;
	struct oid_list trees; /* of fresh commits; met once all their parents are */
	bool at_boundary;      /* the object being read is a shallow commit */
};

static int can_rely_on(bool *out, struct search *search, const struct object_link *link,
		       struct vcs_error *err)
{
	struct reachable *reachable = search->reachable;
	struct map_pair pair;
	int rc;

	if (!known_ids_find(&pair, &search->job->given, &link->id))
		return 0;
	rc = odb_exists(search->job->input.converted, &pair.other, err);
	/* What the target lacks, or has damaged, is converted again. */
	if (rc)
		return rc == VCS_ENOMEM ? rc : 0;
	*out = search->met_known = true;
	if (!reachable)
		return 0;
	if (link->kind == LINK_ENTRY)
		return reachable_in_trees(out, reachable, &pair.other, err);
	rc = reachable_in_history(out, reachable, &pair.other, err);
	if (!rc && *out && link->kind == LINK_PARENT)
		rc = reachable_add_tree_of(reachable, &pair.other, err);
	return rc;
}

static int meet(struct search *search, const struct object_link *link, struct vcs_error *err)
{
	bool is_new, is_safe = false;
	int rc = oid_set_add(NULL, &is_new, &search->seen, &link->id, err);

	if (!rc && is_new)
		rc = can_rely_on(&is_safe, search, link, err);
	if (rc || !is_new || is_safe)
		return rc;
	rc = odb_exists(search->job->input.source->odb, &link->id, err);
	if (!rc)
		rc = oid_list_add(search->fresh, &link->id, err);
	if (!rc && !(link->kind == LINK_ENTRY && link->type == VCS_OBJECT_BLOB))
		rc = oid_list_add(&search->unread, &link->id, err);
	/* The pipeline tells what needs a missing object. */
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

/* Like the target of a tag, it may be of any type. */
static int meet_root(struct search *search, const struct vcs_oid *id, struct vcs_error *err)
{
	return meet(search, &(struct object_link){ *id, .kind = LINK_TAG_TARGET }, err);
}

static int meet_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct search *search = context;

	if (!link_is_followed(link->kind) || (link->kind == LINK_PARENT && search->at_boundary))
		return 0;
	if (link->kind == LINK_TREE)
		return oid_list_add(&search->trees, &link->id, err);
	return meet(search, link, err);
}

static int follow_links(struct search *search, struct buffer *body, const struct vcs_oid *id,
			struct vcs_error *err)
{
	const struct job *job = search->job;
	const struct vcs_hash *hash = job->input.source->hash;
	struct object_info info;
	int rc = odb_read_info(&info, &search->reader, id, err);

	if (rc || info.type == VCS_OBJECT_BLOB)
		return rc;
	rc = odb_read(body, &info.type, &search->reader, id, err);
	if (rc)
		return rc;
	search->at_boundary = oid_set_contains(&job->shallow, id);
	rc = object_each_link(info.type, buffer_span(body), hash, meet_link, search, err);
	return rc ? error_wrap(err, rc, "object %s", oid_hex(id, hash).text) : 0;
}

static int run(struct search *search, bool *met_known, const struct oid_list *more,
	       struct vcs_error *err)
{
	const struct job *job = search->job;
	struct buffer body = { 0 };
	int rc = 0;

	search->reader.odb = job->input.source->odb;
	for (size_t i = 0; !rc && i < job->input.root_count; i++)
		rc = meet_root(search, &job->roots[i].id, err);
	for (size_t i = 0; !rc && more && i < more->count; i++)
		rc = meet_root(search, &more->ids[i], err);
	while (!rc && (search->unread.count || search->trees.count)) {
		struct oid_list *from = search->unread.count ? &search->unread : &search->trees;
		const struct object_link next = { from->ids[--from->count], .kind = LINK_ENTRY };

		rc = from == &search->trees ? meet(search, &next, err) :
					      follow_links(search, &body, &next.id, err);
	}
	if (met_known && search->met_known)
		*met_known = true;
	buffer_release(&body);
	odb_reader_release(&search->reader);
	oid_set_release(&search->seen);
	free(search->unread.ids);
	free(search->trees.ids);
	return rc;
}

int job_find_fresh(struct oid_list *out, bool *met_known, const struct job *job,
		   const struct oid_list *more, struct vcs_error *err)
{
	return run(&(struct search){ .job = job, .fresh = out }, met_known, more, err);
}

int job_find_unreached(struct oid_list *out, bool *met_known, const struct job *job,
		       struct reachable *reachable, struct vcs_error *err)
{
	struct search search = { .job = job, .reachable = reachable, .fresh = out };

	return run(&search, met_known, NULL, err);
}
