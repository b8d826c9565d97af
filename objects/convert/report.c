#include "objects/convert/report.h"

#include <stdlib.h>

int report_items_add(struct report_items *list, struct report_item item, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);

	if (rc)
		free(item.text);
	else
		list->items[list->count++] = item;
	return rc;
}

static int compare_items(const void *a, const void *b)
{
	const struct report_item *first = a, *second = b;

	return oid_compare(&first->id, &second->id);
}

void report_items_sort(struct report_items *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_items);
}

void report_items_release(struct report_items *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i].text);
	free(list->items);
	*list = (struct report_items){ 0 };
}

int report_adopt_warning(struct convert_report *report, enum warning_rank rank, char *text,
			 struct vcs_error *err)
{
	struct string_list *list = &report->warnings;
	size_t at = list->count;
	int rc = string_list_adopt(list, text, err);

	if (rc)
		return rc;
	if (rank == WARNING_URGENT)
		at = report->urgent_count++;
	else if (rank == WARNING_NORMAL)
		at -= report->minor_count;
	else
		report->minor_count++;
	memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof(text));
	list->items[at] = text;
	return 0;
}

int report_warn_as(struct convert_report *report, enum warning_rank rank, struct vcs_error *err,
		   const char *format, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	return report_adopt_warning(report, rank, buffer_detach(&text), err);
}

int report_warn(struct convert_report *report, struct vcs_error *err, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	return report_adopt_warning(report, WARNING_NORMAL, buffer_detach(&text), err);
}

static enum warning_rank rank_of(const struct convert_report *report, size_t number)
{
	if (number < report->urgent_count)
		return WARNING_URGENT;
	return number < report->warnings.count - report->minor_count ? WARNING_NORMAL :
								       WARNING_MINOR;
}

int report_pass_on_warnings(struct convert_report *report, const struct convert_report *other,
			    const char *name, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < other->warnings.count; i++)
		rc = report_warn_as(report, rank_of(other, i), err, "%s: %s", name,
				    other->warnings.items[i]);
	return rc;
}

uint64_t convert_report_object_total(const struct convert_report *report)
{
	uint64_t total = 0;

	for (size_t type = 0; type < ARRAY_SIZE(report->objects); type++)
		total += report->objects[type];
	return total;
}

void convert_report_release(struct convert_report *report)
{
	report_items_release(&report->padded);
	report_items_release(&report->unnamed);
	report_items_release(&report->left_out);
	report_items_release(&report->kept_verbatim);
	for (size_t i = 0; i < report->unknown_header_count; i++)
		free(report->unknown_headers[i].name);
	free(report->unknown_headers);
	free(report->repository);
	free(report->backup);
	string_list_release(&report->submodules);
	string_list_release(&report->left_behind);
	string_list_release(&report->warnings);
	*report = (struct convert_report){ 0 };
}

int report_warn_of_gaps(struct convert_report *report, const struct convert_report *other,
			const char *name, struct vcs_error *err)
{
	int rc = 0;

	if (other->padded.count)
		rc = report_warn_as(report, WARNING_URGENT, err,
				    "%s: absent commits whose ids are padded: %zu", name,
				    other->padded.count);
	for (size_t i = 0; !rc && i < other->left_out.count; i++)
		rc = report_warn(report, err, "%s: the unreachable object %s is left out", name,
				 oid_hex(&other->left_out.items[i].id, other->from).text);
	return rc;
}
