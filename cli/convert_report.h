#ifndef CLI_CONVERT_REPORT_H
#define CLI_CONVERT_REPORT_H

/* Tells what a conversion did. */

#include "api/convert.h"
#include "cli/support/stats.h"

enum conversion_mode {
	CONVERSION_COPY,
	CONVERSION_UPDATE,
	CONVERSION_IN_PLACE,
	CONVERSION_UNDO,
};

struct conversion {
	enum conversion_mode mode;
	const char *source;
	const char *destination;
	double seconds;
	const struct stats *stats; /* may be NULL */
	struct vcs_report *report;
};

static inline bool conversion_needs_choice(const struct conversion *conversion)
{
	return conversion->report && conversion->report->inner.status == CONVERT_CHOICE_NEEDED;
}

struct json;
void json_strings(struct json *json, const char *key, const struct string_list *list);
/* What was padded, unnamed, left out or kept verbatim, as members of an open object. */
void json_object_lists(struct json *json, const struct convert_report *report);

void conversion_print_json(const struct conversion *conversion);
/* The closing summary, on standard output. */
void conversion_print_summary(const struct conversion *conversion);
/* What the user must not miss, on standard error. */
void conversion_print_warnings(const struct conversion *conversion);
/* The absent commits whose new ids are unknown, and the remedies. */
void conversion_print_choice(const struct conversion *conversion);

#endif
