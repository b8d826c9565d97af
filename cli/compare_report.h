#ifndef CLI_COMPARE_REPORT_H
#define CLI_COMPARE_REPORT_H

/* Prints what `vcs compare` found. */

#include "cli/support/json.h"
#include "objects/compare/report.h"

enum compare_detail {
	DETAIL_DIFFERENCES,
	DETAIL_USUAL, /* and the first few of each other kind of finding */
	DETAIL_ALL,
};

void compare_print_findings(const struct compare_report *report, enum compare_detail detail);
void compare_print_summary(const struct compare_report *report);

/* Adds the verdict, the hashes and the findings to the open object. */
void compare_json_findings(struct json *json, const struct compare_report *report);
void compare_json_summary(struct json *json, const struct compare_report *report);

#endif
