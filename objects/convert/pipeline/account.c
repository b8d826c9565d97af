
#include "objects/convert/pipeline/phases.h"
#include "objects/format/headers.h"

static int list_unknown_headers(struct string_list *names, const struct recipe *commit,
				struct vcs_error *err)
{
	struct span rest = span_of(recipe_text(commit), commit->size);
	struct header header;
	int rc = 0;

	while (!rc && cursor_take_header(&header, &rest))
		if (!commit_header_is_known(header.name))
			rc = string_list_adopt(names, string_from_span(header.name), err);
	return rc;
}

static int count_headers(struct convert_report *report, struct string_list *names,
			 struct vcs_error *err)
{
	size_t capacity = 0;

	string_list_sort(names);
	for (size_t first = 0, end = 0; first < names->count; first = end) {
		int rc = ARRAY_RESERVE(report->unknown_headers, capacity,
				       report->unknown_header_count + 1, err);

		if (rc)
			return rc;
		while (end < names->count && !strcmp(names->items[first], names->items[end]))
			end++;
		report->unknown_headers[report->unknown_header_count++] =
			(struct header_count){ names->items[first], end - first };
		names->items[first] = NULL;
	}
	return 0;
}

static int list_left_out(struct report_items *list, const struct pipeline *pipeline,
			 struct vcs_error *err)
{
	const struct vcs_oid *previous = NULL;
	int rc = 0;

	for (size_t i = 0; !rc && i < pipeline->failures.count; i++) {
		struct report_item item = pipeline->failures.items[i];

		/* A malformed object that also fails its check is there twice. */
		if (!(pipeline->marks[node_find(pipeline, &item.id)] & NODE_CHOSEN) ||
		    (previous && oid_equal(previous, &item.id)))
			continue;
		previous = &pipeline->failures.items[i].id;
		item.text = strdup(item.text);
		rc = item.text ? report_items_add(list, item, err) : error_no_memory(err);
	}
	return rc;
}

int account_for_objects(struct convert_report *report, const struct pipeline *pipeline,
			struct vcs_error *err)
{
	struct string_list headers = { 0 };
	int rc = list_left_out(&report->left_out, pipeline, err);

	for (uint32_t n = 0; !rc && n < pipeline->inventory.count; n++) {
		enum vcs_object_type type = node_type(pipeline, n);
		struct vcs_oid stored;

		/* An update also writes what the target has but could lose; that is not counted. */
		if (!node_is_written(pipeline, n) ||
		    was_converted(&stored, pipeline, node_id(pipeline, n)))
			continue;
		report->objects[type]++;
		if (type == VCS_OBJECT_COMMIT && pipeline->bodies[n].recipe->has_unknown_headers)
			rc = list_unknown_headers(&headers, pipeline->bodies[n].recipe, err);
	}
	if (!rc)
		rc = count_headers(report, &headers, err);
	for (size_t i = 0; !rc && i < pipeline->verbatim.count; i++) {
		uint32_t n = pipeline->verbatim.items[i];

		if (node_is_written(pipeline, n))
			rc = report_items_add(&report->kept_verbatim,
					      (struct report_item){ .id = *node_id(pipeline, n) },
					      err);
	}
	report_items_sort(&report->kept_verbatim);
	string_list_release(&headers);
	return rc;
}
