#include "cli/migrate/warnings.h"

#include <stdlib.h>

#include "cli/support/human.h"
#include "cli/support/message.h"

#define NAMES_SHOWN 3

struct repo_warning {
	enum warning_rank rank;
	const char *text;
	const char *name;
};

struct repo_warnings {
	struct repo_warning *items;
	size_t count;
	size_t capacity;
};

static int add(struct repo_warnings *list, enum warning_rank rank, const char *text,
	       const char *name, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);

	if (!rc)
		list->items[list->count++] = (struct repo_warning){ rank, text, name };
	return rc;
}

static enum warning_rank rank_of(const struct convert_report *report, size_t index)
{
	if (index < report->urgent_count)
		return WARNING_URGENT;
	return index < report->warnings.count - report->minor_count ? WARNING_NORMAL :
								      WARNING_MINOR;
}

static int gather(struct repo_warnings *list, const struct convert_report *report, const char *name,
		  struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < report->warnings.count; i++)
		rc = add(list, rank_of(report, i), report->warnings.items[i], name, err);
	if (!rc && report->padded.count)
		rc = add(
			list, WARNING_URGENT,
			"padded the ids of absent commits, which --json lists; this changes every later id",
			name, err);
	if (!rc && report->left_out.count)
		rc = add(
			list, WARNING_NORMAL,
			"left out objects that no ref reaches and that cannot be converted, which --json lists",
			name, err);
	return rc;
}

static int compare_warnings(const void *a, const void *b)
{
	const struct repo_warning *one = a, *other = b;
	int order = strcmp(one->text, other->text);

	if (one->rank != other->rank)
		return one->rank < other->rank ? -1 : 1;
	return order ? order : strcmp(one->name, other->name);
}

static int print_shared(const struct repo_warning *same, size_t count, struct vcs_error *err)
{
	struct buffer names = { 0 };
	int rc;

	for (size_t i = 0; i < MIN_OF(count, NAMES_SHOWN); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", same[i].name);
	if (count > NAMES_SHOWN)
		buffer_printf(&names, " and %s more", human_count(count - NAMES_SHOWN).text);
	rc = buffer_check(&names, err);
	if (!rc)
		message_warning("%s: %s", buffer_string(&names), same->text);
	buffer_release(&names);
	return rc;
}

static void print_each(const struct string_list *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		message_warning("%s", warnings->items[i]);
}

int migration_print_warnings(const struct migration *migration, struct vcs_error *err)
{
	struct repo_warnings list = { 0 };
	int rc = 0;

	if (migration->mode != MIGRATION_UNDO)
		message_if_steerable(migration->options->hash);
	print_each(&migration->plan.warnings);
	print_each(&migration->warnings);
	for (size_t i = 0; !rc && i < migration->plan.count; i++)
		rc = gather(&list, &migration->repos[i].report, migration->plan.repos[i].name, err);
	if (list.count)
		qsort(list.items, list.count, sizeof(*list.items), compare_warnings);
	for (size_t first = 0, end = 0; !rc && first < list.count; first = end) {
		while (end < list.count && !strcmp(list.items[end].text, list.items[first].text))
			end++;
		rc = print_shared(&list.items[first], end - first, err);
	}
	free(list.items);
	return rc;
}
