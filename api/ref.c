#include "vcs/ref.h"

#include <stdlib.h>

#include "api/arguments.h"
#include "api/handle.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/update.h"

int vcs_ref_read(struct vcs_oid *id, char **target, struct vcs_repository *repo, const char *name,
		 struct vcs_error *err)
{
	struct ref ref = { 0 };
	int rc = refs_read(&ref, repo->inner, name, err);

	*target = NULL;
	if (!rc) {
		*id = ref.id;
		*target = ref.target;
		ref.target = NULL;
	}
	ref_release(&ref);
	return rc;
}

int vcs_ref_resolve(struct vcs_oid *out, struct vcs_repository *repo, const char *name,
		    struct vcs_error *err)
{
	return refs_resolve(out, repo->inner, name, err);
}

int vcs_ref_each(struct vcs_repository *repo, const char *prefix, vcs_ref_visitor *visit,
		 void *payload, struct vcs_error *err)
{
	struct ref_list list = { 0 };
	int rc = refs_list(&list, repo->inner, err);

	for (size_t i = 0; !rc && i < list.count; i++) {
		const struct ref *ref = &list.refs[i];

		if (string_starts_with(ref->name, prefix))
			rc = check_callback(visit(payload, ref->name, &ref->id, ref->target), err);
	}
	ref_list_release(&list);
	return rc;
}

static int apply(struct vcs_repository *repo, const struct ref_update *update, const char *message,
		 struct vcs_error *err)
{
	const struct ref_transaction transaction = { update, 1, .message = message };

	return refs_update(repo->inner, &transaction, err);
}

int vcs_ref_update(struct vcs_repository *repo, const char *name, const struct vcs_oid *new_id,
		   const struct vcs_oid *old_id, const char *message, struct vcs_error *err)
{
	struct ref_update update = { .new_id = *new_id, .check_old = old_id != NULL };
	char *final_name = NULL;
	int rc = refs_resolve_name(&final_name, repo->inner, name, err);

	if (rc == VCS_ENOTFOUND) /* a new ref, or a bad name, which refs_update() refuses */
		rc = 0;
	update.name = final_name ? final_name : name;
	if (old_id)
		update.old_id = *old_id;
	if (!rc)
		rc = ref_check_new_value(&repo->reader, update.name, new_id, err);
	if (!rc)
		rc = apply(repo, &update, message, err);
	free(final_name);
	return rc;
}

int vcs_ref_set_symbolic(struct vcs_repository *repo, const char *name, const char *target,
			 const char *message, struct vcs_error *err)
{
	const struct ref_update update = { .name = name, .new_target = target };

	if (!string_starts_with(target, "refs/") || !refname_is_valid(span_of_string(target)))
		return error_set(err, VCS_EINVALID, "'%s' is not a valid name under refs/", target);
	return apply(repo, &update, message, err);
}
