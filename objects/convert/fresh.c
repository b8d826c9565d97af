#include "objects/convert/fresh.h"

#include <stdlib.h>

struct search {
	const struct job *job;
	struct odb_reader reader; /* of the source */
	struct oid_list *fresh;
	bool met_known;
	struct oid_set seen;
	struct oid_list unread;
	bool at_boundary; /* the object being read is a shallow commit */
};

static int meet(struct search *search, const struct vcs_oid *id, bool is_blob,
		struct vcs_error *err)
{
	const struct job *job = search->job;
	struct map_pair pair;
	bool is_new;
	int rc = oid_set_add(NULL, &is_new, &search->seen, id, err);

	if (rc || !is_new)
		return rc;
	if (given_names_find(&pair, &job->given, id)) {
		rc = odb_exists(job->input.converted, &pair.other, err);
		if (!rc)
			search->met_known = true;
		/* What the target lacks, or has damaged, is converted again. */
		if (!rc || rc == VCS_ENOMEM)
			return rc;
	}
	rc = odb_exists(job->input.source->odb, id, err);
	if (!rc)
		rc = oid_list_add(search->fresh, id, err);
	if (!rc && !is_blob)
		rc = oid_list_add(&search->unread, id, err);
	/* The pipeline tells what needs a missing object. */
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int meet_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct search *search = context;

	if (!link_is_followed(link->kind) || (link->kind == LINK_PARENT && search->at_boundary))
		return 0;
	return meet(search, &link->id, link->kind == LINK_ENTRY && link->type == VCS_OBJECT_BLOB,
		    err);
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

int job_find_fresh(struct oid_list *out, bool *met_known, const struct job *job,
		   const struct oid_list *more, struct vcs_error *err)
{
	struct search search = { .job = job, .reader.odb = job->input.source->odb, .fresh = out };
	struct buffer body = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < job->input.root_count; i++)
		rc = meet(&search, &job->roots[i].id, false, err);
	for (size_t i = 0; !rc && more && i < more->count; i++)
		rc = meet(&search, &more->ids[i], false, err);
	while (!rc && search.unread.count) {
		struct vcs_oid id = search.unread.ids[--search.unread.count];

		rc = follow_links(&search, &body, &id, err);
	}
	if (met_known && search.met_known)
		*met_known = true;
	buffer_release(&body);
	odb_reader_release(&search.reader);
	oid_set_release(&search.seen);
	free(search.unread.ids);
	return rc;
}
