#ifndef CLI_BENCH_REPORT_H
#define CLI_BENCH_REPORT_H

/* The forms of output that every benchmark offers. */

#include "cli/bench/chart.h"
#include "cli/support/command.h"

struct report_options {
	bool json;
	bool csv;
	bool quiet;
	const char *svg;
};

/* clang-format off */
#define REPORT_OPTIONS(target) \
	JSON_OPTION(&(target)->json), \
	{ 0, "csv", OPTION_FLAG, .flag = &(target)->csv, .help = "print the result as CSV" }, \
	{ 0, "svg", OPTION_FILE, .text = &(target)->svg, .help = "also draw a chart into FILE" }, \
	{ 'q', "quiet", OPTION_FLAG, .flag = &(target)->quiet, .help = "show no progress" }
/* clang-format on */

struct report {
	const struct table *results;
	const struct chart *chart; /* its title heads the text too */
	/* Either may be NULL. They add members after "results", and text after the table. */
	void (*more_json)(struct json *json, const void *context);
	void (*more_text)(const void *context);
	const void *context;
	/* If given, the text has what it prints instead of the results. */
	void (*overview)(const void *context);
};

/* Call it before measuring, so that a mistake in the options does not cost a long run. */
MUST_CHECK int report_check(const struct report_options *options, struct vcs_error *err);
MUST_CHECK int report_print(const struct report *report, const struct report_options *options,
			    struct vcs_error *err);

#endif
