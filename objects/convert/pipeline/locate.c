#include "objects/convert/pipeline/locate.h"

#include <stdlib.h>

struct wanted_link {
	const struct vcs_oid *id;
	struct object_link link;
	bool found;
};

static int match_link(void *context, const struct object_link *link, UNUSED struct vcs_error *err)
{
	struct wanted_link *search = context;

	if (!search->found && oid_equal(&link->id, search->id)) {
		search->link = *link;
		search->found = true;
	}
	return 0;
}

static int find_link(struct object_link *out, struct locator *locator, uint32_t n,
		     struct vcs_error *err)
{
	const struct pipeline *pipeline = locator->pipeline;
	struct wanted_link search = { .id = node_id(pipeline, n) };
	enum vcs_object_type type;
	int rc;

	locator->reader.odb = pipeline->inventory.odb;
	locator->reader.cache_size = pipeline->memory / 8;
	rc = odb_read(&locator->body, &type, &locator->reader,
		      node_id(pipeline, locator->referrers[n]), err);
	if (!rc)
		rc = object_each_link(type, buffer_span(&locator->body), pipeline->from, match_link,
				      &search, err);
	*out = search.link;
	return rc;
}

static int prepend_name(char **path, struct span name, struct vcs_error *err)
{
	char *longer =
		*path ? string_format("%.*s/%s", SPAN_ARG(name), *path) : string_from_span(name);

	free(*path);
	*path = longer;
	return longer ? 0 : error_no_memory(err);
}

int locate(struct location *out, struct locator *locator, uint32_t n, struct vcs_error *err)
{
	struct object_link link;
	int rc = find_link(&link, locator, n, err);

	*out = (struct location){ .kind = link.kind, .holder = locator->referrers[n] };
	while (!rc && node_type(locator->pipeline, out->holder) == VCS_OBJECT_TREE) {
		n = out->holder;
		rc = prepend_name(&out->path, link.name, err);
		if (rc || locator->referrers[n] == NO_OBJECT)
			break;
		out->holder = locator->referrers[n];
		if (node_type(locator->pipeline, out->holder) == VCS_OBJECT_TREE)
			rc = find_link(&link, locator, n, err);
	}
	if (rc) {
		free(out->path);
		out->path = NULL;
	}
	return rc;
}

void locator_release(struct locator *locator)
{
	odb_reader_release(&locator->reader);
	buffer_release(&locator->body);
}
