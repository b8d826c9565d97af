#ifndef CLI_BENCH_CHART_H
#define CLI_BENCH_CHART_H

/* Draws a table as SVG. Many small panels on one scale stay readable where many colours do not. */

#include "cli/bench/table.h"

/* `.label = CHART_COLUMN(ALGORITHM) | CHART_COLUMN(KERNEL)` */
#define CHART_COLUMN(index) (1U << (index))

enum chart_style {
	CHART_BARS,  /* labels run down the side, with a bar for each series */
	CHART_LINES, /* labels run along the bottom, with a line for each series */
};

/*
 * @panel, @label and @series are sets of columns, whose texts together name a row's place. The
 * first and last may be empty. Each is ordered as its names first appear in the table.
 */
struct chart {
	const char *title; /* says what the unit is */
	enum chart_style style;
	unsigned panel;
	unsigned label;
	unsigned series;
	size_t value;	       /* the index of a column of numbers */
	size_t reference;      /* for lines: the index of another to draw dashed, or 0 */
	bool scale_each_panel; /* for bars, where panels differ too much to share a scale */
};

MUST_CHECK int chart_draw(struct buffer *out, const struct chart *chart, const struct table *table,
			  struct vcs_error *err);

#endif
