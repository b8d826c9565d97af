#include "objects/bridge/server/receive/check.h"

#include <stdlib.h>

int push_check_add_line(struct ref_list *tips, const char *line, const struct vcs_hash *hash,
			struct vcs_error *err)
{
	struct span rest = span_of_string(line);
	struct vcs_oid old_id, new_id;

	if (!cursor_take_oid(&old_id, &rest, hash) || !cursor_skip_prefix(&rest, " ") ||
	    !cursor_take_oid(&new_id, &rest, hash) || !cursor_skip_prefix(&rest, " ") || !rest.size)
		return error_set(
			err, VCS_EINVALID,
			"expected 'OLD NEW REF' with %s ids, as a pre-receive hook gets, not '%s'",
			hash->name, line);
	if (oid_is_zero(&new_id))
		return 0;
	return ref_list_add(tips, &(struct ref){ (char *)rest.data, .id = new_id }, err);
}

static int check_tip(struct bridge *bridge, const struct ref *tip, struct vcs_error *err)
{
	struct vcs_oid id = tip->id;
	int rc = bridge_derive(bridge, &(struct oid_list){ &id, .count = 1 }, false, err);

	return rc ? error_wrap(err, rc, "%s clients could not fetch %s", bridge->other->name,
			       tip->name) :
		    0;
}

int push_check_tips(struct vcs_repo *repo, const struct vcs_hash *other,
		    const struct ref_list *tips, struct vcs_error *err)
{
	struct bridge bridge = { 0 };
	struct oid_list ids = { 0 };
	int rc = bridge_open(&bridge, repo, other, NULL, err);

	if (!rc)
		rc = ref_list_add_ids(&ids, tips, err);
	/* All at once for speed; after that only a tip without an id takes any work. */
	if (!rc)
		rc = bridge_derive(&bridge, &ids, true, err);
	for (size_t i = 0; !rc && i < tips->count; i++)
		rc = check_tip(&bridge, &tips->refs[i], err);
	free(ids.ids);
	bridge_release(&bridge);
	return rc;
}
