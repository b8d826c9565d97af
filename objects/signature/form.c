#include "objects/signature/form.h"

#include <stdlib.h>

#include "objects/format/translate.h"
#include "objects/store/checked.h"

/* The links of a stored object, to be matched in order with those of its other form. */
struct stored_links {
	struct forms *forms;
	struct oid_list list;
	size_t matched;
};

static int open_ids(struct forms *forms, struct vcs_error *err)
{
	return forms->ids ? 0 : other_ids_open(&forms->ids, forms->repo, forms->hash, err);
}

static int blame_table(const struct forms *forms, const struct vcs_oid *id, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT,
			 "the %s table does not match object %s; run `vcs map verify`",
			 forms->hash->name, oid_hex(id, forms->repo->hash).text);
}

static int note_link(void *list, const struct object_link *link, struct vcs_error *err)
{
	return oid_list_add(list, &link->id, err);
}

static int match_link(struct vcs_oid *out, void *context, const struct object_link *link,
		      struct vcs_error *err)
{
	struct stored_links *links = context;
	struct vcs_oid other;
	int rc;

	if (links->matched == links->list.count)
		return VCS_ECORRUPT;
	*out = links->list.ids[links->matched++];
	rc = other_ids_id(&other, links->forms->ids, out, err);
	return rc || oid_equal(&other, &link->id) ? rc : VCS_ECORRUPT;
}

/* A table may keep an object's original bytes, and those could be anything. */
static int check_translation(struct forms *forms, const struct vcs_oid *id,
			     enum vcs_object_type type, struct span form, struct span stored,
			     struct vcs_error *err)
{
	struct stored_links links = { .forms = forms };
	struct translator translator = { forms->hash, forms->repo->hash, match_link, &links, NULL };
	struct buffer translated = { 0 };
	int rc = object_each_link(type, stored, forms->repo->hash, note_link, &links.list, err);

	if (!rc) {
		rc = object_translate(&translated, NULL, &translator, type, form, err);
		if (rc == VCS_ECORRUPT || (!rc && !span_equal(buffer_span(&translated), stored)))
			rc = blame_table(forms, id, err);
	}
	translator_release(&translator);
	buffer_release(&translated);
	free(links.list.ids);
	return rc;
}

static int read_both(struct buffer *form, struct buffer *stored, enum vcs_object_type *type,
		     struct forms *forms, const struct vcs_oid *id, struct vcs_error *err)
{
	int rc = other_ids_read(form, type, forms->ids, id, err);

	if (!rc)
		rc = odb_read_checked(stored, type, forms->reader, id, err);
	if (rc)
		return rc;
	return check_translation(forms, id, *type, buffer_span(form), buffer_span(stored), err);
}

int forms_read(struct buffer *out, struct forms *forms, const struct vcs_oid *id,
	       struct vcs_error *err)
{
	struct buffer stored = { 0 };
	enum vcs_object_type type;
	int rc = open_ids(forms, err);

	if (!rc)
		rc = read_both(out, &stored, &type, forms, id, err);
	buffer_release(&stored);
	return rc;
}

static int hash_blob(struct vcs_oid *out, struct forms *forms, const struct vcs_oid *id,
		     struct object_info info, struct vcs_error *err)
{
	struct object_hasher hasher = { .other_hash = forms->hash };
	int rc = odb_stream_checked(&hasher, forms->reader, id, info, err);

	*out = object_id_end(&hasher.other_state);
	return rc ? rc :
		    object_check_collision(out, forms->hash, oid_hex(id, forms->repo->hash).text,
					   err);
}

static int queue_contents(void *proven, const struct object_link *link, struct vcs_error *err)
{
	if (link->kind == LINK_PARENT || !link_is_followed(link->kind))
		return 0;
	return oid_set_add(NULL, NULL, proven, &link->id, err);
}

/* Takes the ids of its links on credit, and queues them to be proven in turn. */
static int hash_linking_object(struct vcs_oid *out, struct forms *forms, const struct vcs_oid *id,
			       struct vcs_error *err)
{
	struct buffer form = { 0 }, stored = { 0 };
	enum vcs_object_type type;
	int rc = read_both(&form, &stored, &type, forms, id, err);

	if (!rc)
		rc = object_id_checked(out, forms->hash, type, buffer_span(&form), err);
	if (!rc)
		rc = object_each_link(type, buffer_span(&stored), forms->repo->hash, queue_contents,
				      &forms->proven, err);
	buffer_release(&form);
	buffer_release(&stored);
	return rc;
}

static int prove_id(struct forms *forms, struct vcs_oid id, struct vcs_error *err)
{
	struct vcs_oid claimed, actual;
	struct object_info info;
	int rc = odb_read_info(&info, forms->reader, &id, err);

	if (!rc)
		rc = other_ids_id(&claimed, forms->ids, &id, err);
	if (!rc && info.type == VCS_OBJECT_BLOB)
		rc = hash_blob(&actual, forms, &id, info, err);
	else if (!rc)
		rc = hash_linking_object(&actual, forms, &id, err);
	return rc || oid_equal(&claimed, &actual) ? rc : blame_table(forms, &id, err);
}

int forms_prove(struct forms *forms, const struct vcs_oid *id, struct vcs_error *err)
{
	/* The set keeps its order, so its tail serves as the queue. */
	size_t next = forms->proven.list.count;
	int rc = open_ids(forms, err);

	if (!rc)
		rc = oid_set_add(NULL, NULL, &forms->proven, id, err);
	for (; !rc && next < forms->proven.list.count; next++)
		rc = prove_id(forms, forms->proven.list.ids[next], err);
	if (rc)
		oid_set_release(&forms->proven);
	return rc;
}

void forms_release(struct forms *forms)
{
	other_ids_free(forms->ids);
	forms->ids = NULL;
	oid_set_release(&forms->proven);
}
