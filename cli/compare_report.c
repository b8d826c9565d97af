#include "cli/compare_report.h"

#include <stdio.h>

#include "cli/support/human.h"
#include "cli/support/output.h"

#define USUAL_COUNT 10

static const struct {
	const char *heading;
	const char *key;
} classes[] = {
	[COMPARE_DIFFERENCE] = { "Differences", "differences" },
	[COMPARE_PADDED] = { "Padded ids, which name nothing", "padded" },
	[COMPARE_UNCHECKED] = { "Not checked", "unchecked" },
	[COMPARE_BY_DESIGN] = { "Changed by design", "by_design" },
};

static void print_finding(const struct compare_finding *finding,
			  const struct vcs_hash *const hashes[2])
{
	output_line("  %s%s%s%s%s", finding->ref ? finding->ref : "", finding->ref ? ": " : "",
		    finding->path ? finding->path : "", finding->path ? ": " : "",
		    finding->message);
	if (finding->submodule)
		output_line("    in submodule %s", finding->submodule);
	if (!oid_is_zero(&finding->commit))
		printf("    from commit %s\n", oid_hex(&finding->commit, hashes[OLD]).text);
	for (int which = OLD; which <= NEW; which++)
		if (!oid_is_zero(&finding->ids[which]))
			printf("    %s %s\n", compare_side_name(which),
			       oid_hex(&finding->ids[which], hashes[which]).text);
}

/* Prints up to @limit findings of @class whose kind is the next after @previous; returns that. */
static const char *print_next_kind(const struct compare_report *report, enum compare_class class,
				   const char *previous, size_t limit)
{
	const char *kind = NULL;
	size_t count = 0;

	for (size_t i = 0; i < report->finding_count; i++) {
		const struct compare_finding *finding = &report->findings[i];

		if (finding->class == class && strcmp(finding->kind, previous) > 0 &&
		    (!kind || strcmp(finding->kind, kind) < 0))
			kind = finding->kind;
	}
	for (size_t i = 0; kind && i < report->finding_count; i++) {
		const struct compare_finding *finding = &report->findings[i];

		if (finding->class == class && !strcmp(finding->kind, kind) && count++ < limit)
			print_finding(finding, report->hashes);
	}
	if (count > limit)
		printf("  and %s more like it, which --verbose lists\n",
		       human_count(count - limit).text);
	return kind;
}

void compare_print_findings(const struct compare_report *report, enum compare_detail detail)
{
	/* Differences come last, where the eye falls. */
	for (int class = COMPARE_CLASS_COUNT; class --;) {
		const bool in_full = class == COMPARE_DIFFERENCE || detail == DETAIL_ALL;

		if (!report->counts[class] || (!in_full && detail == DETAIL_DIFFERENCES))
			continue;
		printf("%s:\n", classes[class].heading);
		for (const char *kind = ""; kind;)
			kind = print_next_kind(report, class, kind,
					       in_full ? SIZE_MAX : USUAL_COUNT);
		if (detail != DETAIL_DIFFERENCES)
			putchar('\n');
	}
}

static void print_count(uint64_t count, const char *noun, const char *after)
{
	printf("%s %s%s%s", human_count(count).text, noun, plural(count), after);
}

void compare_print_summary(const struct compare_report *report)
{
	const uint64_t differences = report->counts[COMPARE_DIFFERENCE];

	printf("Compared %s with %s: ", report->hashes[OLD]->name, report->hashes[NEW]->name);
	print_count(report->ref_count, "ref", ", ");
	print_count(report->objects[VCS_OBJECT_COMMIT], "commit", ", ");
	print_count(report->objects[VCS_OBJECT_TREE], "tree", ", ");
	print_count(report->objects[VCS_OBJECT_BLOB], "blob", " and ");
	print_count(report->objects[VCS_OBJECT_TAG], "tag", ".\n");
	if (report->checked_gitlinks)
		print_count(report->checked_gitlinks, "gitlink", " led on into submodules.\n");
	if (report->unreached[OLD] || report->unreached[NEW])
		printf("Objects not reached, so only checked against their ids: %s in OLD, %s in NEW.\n",
		       human_count(report->unreached[OLD]).text,
		       human_count(report->unreached[NEW]).text);
	if (differences)
		print_count(differences, "difference", ".\n");
	else
		puts("No differences.");
}

static void json_id(struct json *json, const char *key, const struct vcs_oid *id,
		    const struct vcs_hash *hash)
{
	json_string(json, key, oid_is_zero(id) ? NULL : oid_hex(id, hash).text);
}

static void json_finding(struct json *json, const struct compare_finding *finding,
			 const struct vcs_hash *const hashes[2])
{
	json_begin_object(json, NULL);
	json_string(json, "kind", finding->kind);
	json_string(json, "message", finding->message);
	json_string(json, "submodule", finding->submodule);
	json_string(json, "ref", finding->ref);
	json_id(json, "commit", &finding->commit, hashes[OLD]);
	json_string(json, "path", finding->path);
	json_id(json, "old", &finding->ids[OLD], hashes[OLD]);
	json_id(json, "new", &finding->ids[NEW], hashes[NEW]);
	json_end_object(json);
}

void compare_json_findings(struct json *json, const struct compare_report *report)
{
	json_bool(json, "same", !report->counts[COMPARE_DIFFERENCE]);
	json_string(json, "from", report->hashes[OLD]->name);
	json_string(json, "to", report->hashes[NEW]->name);
	for (unsigned class = 0; class < COMPARE_CLASS_COUNT; class ++) {
		json_begin_array(json, classes[class].key);
		for (size_t i = 0; i < report->finding_count; i++)
			if (report->findings[i].class == class)
				json_finding(json, &report->findings[i], report->hashes);
		json_end_array(json);
	}
}

void compare_json_summary(struct json *json, const struct compare_report *report)
{
	json_uint(json, "refs", report->ref_count);
	json_begin_object(json, "objects");
	for (int type = VCS_OBJECT_COMMIT; type <= VCS_OBJECT_TAG; type++)
		json_uint(json, object_type_name(type), report->objects[type]);
	json_end_object(json);
	json_begin_object(json, "unreached");
	json_uint(json, "old", report->unreached[OLD]);
	json_uint(json, "new", report->unreached[NEW]);
	json_end_object(json);
	json_uint(json, "checked_gitlinks", report->checked_gitlinks);
}
