#include <stdlib.h>

#include "objects/fsck/checker.h"

int fsck_add(struct checker *checker, struct fsck_finding finding, struct vcs_error *err)
{
	struct fsck_report *report = checker->report;
	int rc;

	pthread_mutex_lock(&checker->lock);
	rc = ARRAY_RESERVE(report->findings, report->capacity, report->count + 1, err);
	if (!rc)
		report->findings[report->count++] = finding;
	pthread_mutex_unlock(&checker->lock);
	if (rc)
		free(finding.message);
	return rc;
}

int fsck_add_message(struct checker *checker, struct fsck_finding finding, struct vcs_error *err,
		     const char *format, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	finding.message = buffer_detach(&text);
	return finding.message ? fsck_add(checker, finding, err) : error_no_memory(err);
}

int fsck_add_damage(void *checker, const struct vcs_error *damage, struct vcs_error *err)
{
	struct fsck_finding finding = { .kind = FSCK_DAMAGE, .severity = SEVERITY_ERROR };

	if (damage->code == VCS_ENOMEM)
		return error_no_memory(err);
	return fsck_add_message(checker, finding, err, "%s", damage->message);
}

int fsck_add_problem(struct checker *checker, const struct fsck_object *object,
		     enum syntax_problem problem, const char *detail, struct vcs_error *err)
{
	struct fsck_finding finding = {
		.kind = FSCK_SYNTAX,
		.severity = fsck_policy_judge(&checker->policy, problem, &object->id),
		.object = *object,
		.check = syntax_problem_name(problem),
	};

	if (finding.severity == SEVERITY_IGNORE)
		return 0;
	return fsck_add_message(checker, finding, err, "%s%s%s", syntax_problem_text(problem),
				detail ? ": " : "", detail ? detail : "");
}

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int compare_findings(const void *first, const void *second)
{
	const struct fsck_finding *a = first, *b = second;
	int order = (int)a->kind - (int)b->kind;

	if (!order)
		order = oid_compare(&a->object.id, &b->object.id);
	if (!order)
		order = oid_compare(&a->target.id, &b->target.id);
	if (!order)
		order = compare_texts(a->check, b->check);
	return order ? order : compare_texts(a->message, b->message);
}

void fsck_finish_report(struct fsck_report *report)
{
	size_t kept = 0;

	if (report->count)
		qsort(report->findings, report->count, sizeof(*report->findings), compare_findings);
	for (size_t i = 0; i < report->count; i++) {
		struct fsck_finding *finding = &report->findings[i];

		if (kept && !compare_findings(&report->findings[kept - 1], finding)) {
			free(finding->message);
			continue;
		}
		report->errors += finding->severity == SEVERITY_ERROR;
		report->warnings += finding->severity == SEVERITY_WARNING;
		report->findings[kept++] = *finding;
	}
	report->count = kept;
}

int fsck_report_only(struct fsck_report *report, const struct vcs_error *damage,
		     struct vcs_error *err)
{
	struct checker checker = { .lock = PTHREAD_MUTEX_INITIALIZER, .report = report };
	int rc = fsck_add_damage(&checker, damage, err);

	fsck_finish_report(report);
	return rc;
}

void fsck_report_release(struct fsck_report *report)
{
	for (size_t i = 0; i < report->count; i++)
		free(report->findings[i].message);
	free(report->findings);
	*report = (struct fsck_report){ 0 };
}
