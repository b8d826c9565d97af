#include "cli/support/view.h"

#include "cli/support/output.h"

int view_open(struct view *view, const struct vcs_hash *as, struct vcs_error *err)
{
	int rc = repo_discover(&view->repo, err);

	if (rc)
		return rc;
	view->hash = as ? as : view->repo->hash;
	view->parser.repo = view->repo;
	view->parser.reader.odb = view->repo->odb;
	if (view->hash != view->repo->hash)
		rc = other_ids_open(&view->other_ids, view->repo, as, err);
	return rc;
}

void view_release(struct view *view)
{
	buffer_release(&view->body);
	other_ids_free(view->other_ids);
	revision_parser_release(&view->parser);
	repo_free(view->repo);
	*view = (struct view){ 0 };
}

int view_id(struct vcs_oid *out, struct view *view, const struct vcs_oid *id, struct vcs_error *err)
{
	if (view->other_ids)
		return other_ids_id(out, view->other_ids, id, err);
	*out = *id;
	return 0;
}

int view_info(struct object_info *out, struct view *view, const struct vcs_oid *id,
	      struct vcs_error *err)
{
	int rc = odb_read_info(out, &view->parser.reader, id, err);

	if (!rc && view->other_ids && out->type != VCS_OBJECT_BLOB) {
		rc = view_read(&out->type, view, id, err);
		out->size = view->body.size;
	}
	return rc;
}

int view_read(enum vcs_object_type *type, struct view *view, const struct vcs_oid *id,
	      struct vcs_error *err)
{
	if (view->other_ids)
		return other_ids_read(&view->body, type, view->other_ids, id, err);
	return odb_read(&view->body, type, &view->parser.reader, id, err);
}

int view_print(struct view *view, const struct vcs_oid *id, enum vcs_object_type type,
	       struct vcs_error *err)
{
	int rc;

	if (type == VCS_OBJECT_BLOB)
		return odb_stream(&view->parser.reader, id, output_write, NULL, err);
	rc = view_read(&type, view, id, err);
	return rc ? rc : output_write(NULL, buffer_span(&view->body), err);
}
