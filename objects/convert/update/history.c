/* Walks over the source's history that stop at what the target has. */

#include <stdlib.h>

#include "objects/convert/update/steps.h"
#include "objects/format/fields.h"

bool update_source_name(struct vcs_oid *out, const struct update *update, const struct vcs_oid *id)
{
	const struct given_names *given = &update->job.given;
	struct map_pair pair;

	if (given->target_table && map_table_find(&pair, given->target_table, MAP_OWN, id))
		*out = pair.other;
	else if (given->table && map_table_find(&pair, given->table, MAP_OTHER, id))
		*out = pair.own;
	else
		return false;
	return true;
}

struct search {
	struct update *update;
	struct oid_set seen;
	struct oid_list unread;
	bool at_boundary; /* the object being read is a shallow commit */
};

static int meet(struct search *search, const struct vcs_oid *id, bool is_blob,
		struct vcs_error *err)
{
	struct update *update = search->update;
	struct map_pair pair;
	bool is_new;
	int rc = oid_set_add(NULL, &is_new, &search->seen, id, err);

	if (rc || !is_new)
		return rc;
	if (given_names_find(&pair, &update->job.given, id)) {
		rc = odb_exists(update->target->odb, &pair.other, err);
		if (!rc)
			update->met_known = true;
		/* What the target lacks, or has damaged, is converted again. */
		if (!rc || rc == VCS_ENOMEM)
			return rc;
	}
	rc = odb_exists(update->source->odb, id, err);
	if (!rc)
		rc = oid_list_add(&update->fresh, id, err);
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
	struct update *update = search->update;
	const struct vcs_hash *hash = update->source->hash;
	struct object_info info;
	int rc = odb_read_info(&info, &update->reader, id, err);

	if (rc || info.type == VCS_OBJECT_BLOB)
		return rc;
	rc = odb_read(body, &info.type, &update->reader, id, err);
	if (rc)
		return rc;
	search->at_boundary = oid_set_contains(&update->job.shallow, id);
	rc = object_each_link(info.type, buffer_span(body), hash, meet_link, search, err);
	return rc ? error_wrap(err, rc, "object %s", oid_hex(id, hash).text) : 0;
}

int update_find_fresh(struct update *update, struct vcs_error *err)
{
	struct search search = { .update = update };
	struct buffer body = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->job.input.root_count; i++)
		rc = meet(&search, &update->job.roots[i].id, false, err);
	while (!rc && search.unread.count) {
		struct vcs_oid id = search.unread.ids[--search.unread.count];

		rc = follow_links(&search, &body, &id, err);
	}
	buffer_release(&body);
	oid_set_release(&search.seen);
	free(search.unread.ids);
	return rc;
}

/* Objects that reached both sides by other means are in no table, but were converted just now. */
static bool find_source_name(struct vcs_oid *out, const struct update *update,
			     const struct vcs_oid *id)
{
	struct vcs_oid new_id;

	if (update_source_name(out, update, id))
		return true;
	for (size_t i = 0; i < update->fresh.count; i++) {
		*out = update->fresh.ids[i];
		if (pipeline_new_id(&new_id, update->job.pipeline, out) && oid_equal(&new_id, id))
			return true;
	}
	return false;
}

static int add_parents(struct oid_set *commits, struct update *update, struct buffer *body,
		       struct vcs_oid id, struct vcs_error *err)
{
	const struct vcs_hash *hash = update->source->hash;
	struct commit_fields fields;
	struct object_info info;
	int rc = odb_read_info(&info, &update->reader, &id, err);

	if (rc || info.type != VCS_OBJECT_COMMIT || oid_set_contains(&update->job.shallow, &id))
		return rc;
	rc = odb_read(body, &info.type, &update->reader, &id, err);
	if (!rc)
		rc = commit_parse(&fields, buffer_span(body), hash, err);
	while (!rc && cursor_take_parent(&id, &fields.parents, hash))
		rc = oid_set_add(NULL, NULL, commits, &id, err);
	return rc;
}

int update_contains(bool *out, struct update *update, const struct vcs_oid *tip,
		    const struct vcs_oid *id, struct vcs_error *err)
{
	struct oid_set commits = { 0 };
	struct buffer body = { 0 };
	struct vcs_oid sought;
	int rc;

	*out = false;
	if (!find_source_name(&sought, update, id))
		return 0;
	rc = oid_set_add(NULL, NULL, &commits, tip, err);
	for (size_t i = 0; !rc && !*out && i < commits.list.count; i++) {
		rc = add_parents(&commits, update, &body, commits.list.ids[i], err);
		*out = oid_set_contains(&commits, &sought);
	}
	buffer_release(&body);
	oid_set_release(&commits);
	return rc;
}
