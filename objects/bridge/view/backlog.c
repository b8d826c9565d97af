#include "objects/bridge/view/backlog.h"

#include <stdlib.h>

#include "objects/format/links.h"

static bool may_be_absent(const struct backlog *backlog, const struct object_link *link)
{
	return !link_is_followed(link->kind) ||
	       (link->kind == LINK_PARENT && oid_set_contains(backlog->shallow, &backlog->current));
}

static int meet(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct backlog *backlog = context;
	struct map_pair pair;
	bool is_new;
	int rc;

	if (map_memo_find(&pair, &backlog->memo, backlog->table, &link->id))
		return 0;
	rc = oid_set_add(NULL, &is_new, &backlog->seen, &link->id, err);
	if (rc || !is_new || (link->kind == LINK_ENTRY && link->type == VCS_OBJECT_BLOB))
		return rc;
	if (may_be_absent(backlog, link))
		rc = odb_exists(backlog->reader->odb, &link->id, err);
	if (rc == VCS_ENOTFOUND)
		return oid_list_add(&backlog->absent, &link->id, err);
	return rc ? rc : oid_list_add(&backlog->unread, &link->id, err);
}

static int read_next(struct backlog *backlog, struct buffer *body, struct vcs_error *err)
{
	struct object_info info;
	int rc;

	backlog->current = backlog->unread.ids[--backlog->unread.count];
	rc = odb_read_info(&info, backlog->reader, &backlog->current, err);
	if (!rc && info.type == VCS_OBJECT_BLOB)
		return 0;
	if (!rc)
		rc = odb_read(body, &info.type, backlog->reader, &backlog->current, err);
	if (!rc)
		rc = object_each_link(info.type, buffer_span(body), odb_hash(backlog->reader->odb),
				      meet, backlog, err);
	/* Deriving meets the same damage, and says more about it. */
	return rc == VCS_ENOTFOUND || rc == VCS_ECORRUPT ? 0 : rc;
}

int backlog_measure(struct backlog *backlog, const struct oid_list *tips, struct vcs_error *err)
{
	struct buffer body = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < tips->count; i++)
		rc = meet(backlog, &(struct object_link){ tips->ids[i], .kind = LINK_TAG_TARGET },
			  err);
	while (!rc && backlog->unread.count && backlog->seen.list.count <= backlog->limit)
		rc = read_next(backlog, &body, err);
	backlog->too_many = backlog->seen.list.count > backlog->limit;
	buffer_release(&body);
	return rc;
}

void backlog_release(struct backlog *backlog)
{
	free(backlog->absent.ids);
	oid_set_release(&backlog->seen);
	free(backlog->unread.ids);
	free(backlog->memo.slots);
}
