/* The target's shallow boundary follows the source's. */

#include <stdlib.h>

#include "objects/convert/update/run.h"
#include "objects/format/fields.h"
#include "objects/repo/shallow.h"

/* @parents borrows from @body. */
static int read_parents(struct span *parents, struct buffer *body, struct odb_reader *reader,
			const struct vcs_oid *commit, struct vcs_error *err)
{
	struct commit_fields fields = { 0 };
	enum vcs_object_type type;
	int rc = odb_read(body, &type, reader, commit, err);

	if (!rc && type == VCS_OBJECT_COMMIT)
		rc = commit_parse(&fields, buffer_span(body), odb_hash(reader->odb), err);
	*parents = fields.parents;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int add_parent(struct update *update, const struct vcs_oid *parent, struct vcs_error *err)
{
	const struct pipeline_root root = { *parent, .label = "a commit that was shallow" };
	struct map_pair pair;

	if (known_ids_find(&pair, &update->job.known, parent) && pair.flags & MAP_PADDED)
		return report_warn(update->report, err,
				   "the history behind %s stays out, as its id was padded; "
				   "convert afresh to get it",
				   oid_hex(parent, update->source->hash).text);
	return job_add_root(&update->job, root, err);
}

int update_deepen(struct update *update, struct vcs_error *err)
{
	struct oid_set boundary = { 0 };
	struct buffer body = { 0 };
	int rc = shallow_read(&boundary, update->target, err);

	for (size_t i = 0; !rc && i < boundary.list.count; i++) {
		struct span parents;
		struct vcs_oid id;

		if (!update_source_id(&id, update, &boundary.list.ids[i]) ||
		    oid_set_contains(&update->job.shallow, &id))
			continue;
		rc = read_parents(&parents, &body, &update->reader, &id, err);
		while (!rc && cursor_take_parent(&id, &parents, update->source->hash))
			rc = add_parent(update, &id, err);
	}
	buffer_release(&body);
	oid_set_release(&boundary);
	return rc;
}

/* VCS_ENOTFOUND also for a commit that the target has, but that git may prune. */
static int check_lasts(struct update *update, const struct vcs_oid *commit, struct vcs_error *err)
{
	struct vcs_oid fresh;
	bool reached = false;
	int rc = odb_exists(update->target->odb, commit, err);

	if (!rc)
		rc = update_fresh_id(&fresh, update, commit, err);
	if (rc || !oid_is_zero(&fresh))
		return rc;
	rc = reachable_in_history(&reached, &update->reachable, commit, err);
	return rc || reached ? rc : VCS_ENOTFOUND;
}

static int lacks_parent(bool *out, struct update *update, struct odb_reader *reader,
			const struct vcs_oid *commit, struct vcs_error *err)
{
	struct buffer body = { 0 };
	struct vcs_oid parent;
	struct span parents;
	int rc = read_parents(&parents, &body, reader, commit, err);

	while (!rc && cursor_take_parent(&parent, &parents, odb_hash(reader->odb)))
		rc = check_lasts(update, &parent, err);
	buffer_release(&body);
	*out = rc == VCS_ENOTFOUND;
	return *out ? 0 : rc;
}

/* A commit leaves the boundary when the source has its parents, and these were converted. */
static int stays_shallow(bool *out, struct update *update, struct odb_reader *reader,
			 const struct vcs_oid *commit, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc;

	*out = true;
	if (!update_source_id(&id, update, commit) || oid_set_contains(&update->job.shallow, &id))
		return 0;
	rc = odb_exists(update->source->odb, &id, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	return lacks_parent(out, update, reader, commit, err);
}

/* Appends the lines of the new file. */
static int move_boundary(struct oid_list *boundary, bool *moved, struct update *update,
			 struct vcs_error *err)
{
	struct odb_reader reader = { .odb = update->target->odb };
	const struct oid_list *theirs = &update->job.shallow.list;
	struct oid_set commits = { 0 };
	int rc = shallow_read(&commits, update->target, err);
	size_t old_count = commits.list.count;
	struct vcs_oid id;

	for (size_t i = 0; !rc && i < theirs->count; i++)
		if (pipeline_new_id(&id, update->job.pipeline, &theirs->ids[i]))
			rc = oid_set_add(NULL, NULL, &commits, &id, err);
	for (size_t i = 0; !rc && i < commits.list.count; i++) {
		bool was = i < old_count, is;

		id = commits.list.ids[i];
		rc = was ? stays_shallow(&is, update, &reader, &id, err) :
			   lacks_parent(&is, update, &reader, &id, err);
		if (!rc && is)
			rc = oid_list_add(boundary, &id, err);
		*moved |= is != was;
	}
	odb_reader_release(&reader);
	oid_set_release(&commits);
	return rc;
}

int update_write_shallow(struct update *update, struct vcs_error *err)
{
	struct oid_list boundary = { 0 };
	struct newfile lock = { 0 };
	struct path path;
	bool moved = false;
	int rc = path_join(&path, update->target->common_dir, "shallow", err);

	if (rc || (!update->job.shallow.list.count && !path_exists(path.text)))
		return rc;
	rc = shallow_lock(&lock, update->target, err);
	if (!rc)
		rc = move_boundary(&boundary, &moved, update, err);
	if (!rc && moved)
		rc = shallow_commit(&lock, update->target->hash, &boundary, err);
	newfile_release(&lock);
	free(boundary.ids);
	return rc;
}
