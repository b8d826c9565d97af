#include "objects/compare/report.h"

#include <stdlib.h>

/* Makes *@text, which may be NULL, a copy of itself. */
static void own(char **text, bool *failed)
{
	if (*text) {
		*text = strdup(*text);
		*failed |= !*text;
	}
}

int compare_report_add(struct compare_report *report, struct compare_finding finding,
		       struct vcs_error *err, const char *format, ...)
{
	struct buffer message = { 0 };
	va_list args;
	bool failed;
	int rc = ARRAY_RESERVE(report->findings, report->finding_capacity,
			       report->finding_count + 1, err);

	if (rc)
		return rc;
	va_start(args, format);
	buffer_vprintf(&message, format, args);
	va_end(args);
	finding.message = buffer_detach(&message);
	failed = !finding.message;
	own(&finding.submodule, &failed);
	own(&finding.ref, &failed);
	own(&finding.path, &failed);
	report->findings[report->finding_count++] = finding;
	report->counts[finding.class]++;
	return failed ? error_no_memory(err) : 0;
}

int compare_report_add_ref(struct compare_report *report, struct compare_ref ref,
			   struct vcs_error *err)
{
	bool failed = false;
	int rc = ARRAY_RESERVE(report->refs, report->ref_capacity, report->ref_count + 1, err);

	if (rc)
		return rc;
	own(&ref.names[OLD], &failed);
	own(&ref.names[NEW], &failed);
	own(&ref.target, &failed);
	report->refs[report->ref_count++] = ref;
	return failed ? error_no_memory(err) : 0;
}

int compare_report_add_original(struct compare_report *report, const struct vcs_oid *new_id,
				struct span body, struct vcs_error *err)
{
	struct compare_original *original;
	int rc = ARRAY_RESERVE(report->originals, report->original_capacity,
			       report->original_count + 1, err);

	if (rc)
		return rc;
	original = &report->originals[report->original_count++];
	*original = (struct compare_original){ .new_id = *new_id };
	buffer_append_span(&original->body, body);
	return buffer_check(&original->body, err);
}

int compare_pairs_add(struct compare_pairs *list, const struct vcs_oid ids[2],
		      struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);

	if (!rc)
		list->items[list->count++] = (struct compare_pair){ { ids[OLD], ids[NEW] } };
	return rc;
}

void compare_finding_release(struct compare_finding *finding)
{
	free(finding->message);
	free(finding->submodule);
	free(finding->ref);
	free(finding->path);
}

void compare_report_release(struct compare_report *report)
{
	for (size_t i = 0; i < report->finding_count; i++)
		compare_finding_release(&report->findings[i]);
	for (size_t i = 0; i < report->ref_count; i++) {
		free(report->refs[i].names[OLD]);
		free(report->refs[i].names[NEW]);
		free(report->refs[i].target);
	}
	for (size_t i = 0; i < report->original_count; i++)
		buffer_release(&report->originals[i].body);
	free(report->findings);
	free(report->refs);
	free(report->absent.items);
	free(report->originals);
	*report = (struct compare_report){ 0 };
}
