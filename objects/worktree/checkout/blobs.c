/* Whether every blob that a plan needs is there, and can be written as it is. */

#include "objects/worktree/attributes.h"
#include "objects/worktree/checkout/plan.h"
#include "objects/worktree/pattern.h"

struct blob_checker {
	const struct plan *plan;
	struct odb_reader reader;
	struct attributes *attributes;
	struct buffer contents;
};

/* As in git: the file that the index is going to have, or else an untracked one. */
static int read_attribute_file(struct buffer *out, void *context, const char *path,
			       struct vcs_error *err)
{
	struct blob_checker *checker = context;
	const struct worktree *tree = &checker->plan->tree;
	const struct change *change = plan_find(checker->plan, span_of_string(path));
	const struct index_entry *entry =
		change ? &change->entry : index_find(&tree->index, span_of_string(path));
	enum vcs_object_type type;
	struct path full;
	int rc;

	buffer_clear(out);
	if (!entry || entry->stage || entry->flags & INDEX_INTENT_TO_ADD) {
		rc = path_join(&full, tree->repo->work_tree, path, err);
		return rc ? rc : pattern_file_read(out, full.text, true, err);
	}
	if (entry->mode != MODE_FILE && entry->mode != MODE_EXECUTABLE)
		return 0;
	return odb_read(out, &type, &checker->reader, &entry->id, err);
}

static int check_link(struct blob_checker *checker, const struct index_entry *entry,
		      struct object_info info, struct vcs_error *err)
{
	if (info.size && info.size < PATH_MAX) {
		int rc =
			odb_read(&checker->contents, &info.type, &checker->reader, &entry->id, err);

		if (rc || !memchr(checker->contents.data, '\0', checker->contents.size))
			return rc;
	}
	return error_set(err, VCS_ECORRUPT,
			 "%s: the target of this link is empty, too long or holds a NUL",
			 entry_path(entry));
}

/* The contents are read only where a conversion may depend on them. */
static int check_attributes(struct blob_checker *checker, const struct index_entry *entry,
			    struct object_info info, struct vcs_error *err)
{
	struct span contents;
	int rc = attributes_check(checker->attributes, entry_path(entry), TO_WORK_TREE, NULL, err);

	if (rc != VCS_EUNSUPPORTED || info.size > OBJECT_STREAM_SIZE)
		return rc;
	rc = odb_read(&checker->contents, &info.type, &checker->reader, &entry->id, err);
	contents = buffer_span(&checker->contents);
	return rc ? rc :
		    attributes_check(checker->attributes, entry_path(entry), TO_WORK_TREE,
				     &contents, err);
}

static int check_blob(struct blob_checker *checker, const struct index_entry *entry,
		      struct vcs_error *err)
{
	const struct worktree *tree = &checker->plan->tree;
	struct object_info info;
	int rc = odb_read_info(&info, &checker->reader, &entry->id, err);

	if (rc)
		return error_wrap(err, rc, "cannot check out %s", entry_path(entry));
	if (info.type != VCS_OBJECT_BLOB)
		return error_set(err, VCS_ECORRUPT, "cannot check out %s: %s is a %s, not a blob",
				 entry_path(entry), oid_hex(&entry->id, tree->repo->hash).text,
				 object_type_name(info.type));
	if (entry->mode == MODE_SYMLINK)
		return check_link(checker, entry, info, err);
	return check_attributes(checker, entry, info, err);
}

int plan_check_blobs(const struct plan *plan, struct vcs_error *err)
{
	struct blob_checker checker = { plan, .reader.odb = plan->tree.repo->odb };
	int rc = attributes_open(&checker.attributes, plan->tree.repo, read_attribute_file,
				 &checker, err);

	for (size_t i = 0; !rc && i < plan->count; i++)
		if (change_writes(&plan->changes[i]) && plan->changes[i].entry.mode != MODE_GITLINK)
			rc = check_blob(&checker, &plan->changes[i].entry, err);
	attributes_free(checker.attributes);
	odb_reader_release(&checker.reader);
	buffer_release(&checker.contents);
	return rc;
}
