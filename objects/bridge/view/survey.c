#include "objects/bridge/view/survey.h"

#include <stdlib.h>

#include "objects/format/links.h"

static bool may_be_absent(const struct survey *survey, const struct object_link *link)
{
	return !link_is_followed(link->kind) ||
	       (link->kind == LINK_PARENT && oid_set_contains(survey->shallow, &survey->current));
}

static int meet(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct survey *survey = context;
	struct map_pair pair;
	bool is_new;
	int rc;

	if (survey->table && map_table_find(&pair, survey->table, MAP_OWN, &link->id))
		return 0;
	rc = oid_set_add(NULL, &is_new, &survey->seen, &link->id, err);
	if (rc || !is_new || (link->kind == LINK_ENTRY && link->type == VCS_OBJECT_BLOB))
		return rc;
	if (may_be_absent(survey, link))
		rc = odb_exists(survey->reader->odb, &link->id, err);
	if (rc == VCS_ENOTFOUND)
		return oid_list_add(&survey->absent, &link->id, err);
	return rc ? rc : oid_list_add(&survey->unread, &link->id, err);
}

static int read_next(struct survey *survey, struct buffer *body, struct vcs_error *err)
{
	struct object_info info;
	int rc;

	survey->current = survey->unread.ids[--survey->unread.count];
	rc = odb_read_info(&info, survey->reader, &survey->current, err);
	if (!rc && info.type == VCS_OBJECT_BLOB)
		return 0;
	if (!rc)
		rc = odb_read(body, &info.type, survey->reader, &survey->current, err);
	if (!rc)
		rc = object_each_link(info.type, buffer_span(body), odb_hash(survey->reader->odb),
				      meet, survey, err);
	/* Deriving meets the same damage, and says more about it. */
	return rc == VCS_ENOTFOUND || rc == VCS_ECORRUPT ? 0 : rc;
}

int survey_run(struct survey *survey, const struct oid_list *tips, struct vcs_error *err)
{
	struct buffer body = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < tips->count; i++)
		rc = meet(survey, &(struct object_link){ tips->ids[i], .kind = LINK_TAG_TARGET },
			  err);
	while (!rc && survey->unread.count && survey->seen.list.count <= survey->limit)
		rc = read_next(survey, &body, err);
	survey->too_many = survey->seen.list.count > survey->limit;
	buffer_release(&body);
	return rc;
}

void survey_release(struct survey *survey)
{
	free(survey->absent.ids);
	oid_set_release(&survey->seen);
	free(survey->unread.ids);
}
