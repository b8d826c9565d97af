#ifndef CLI_BENCH_CHART_H
#define CLI_BENCH_CHART_H

/*
 * Draws a table as SVG, in small panels. In every chart the hue says whether an algorithm is
 * secure, and a paler bar is a batch.
 */

#include "cli/bench/table.h"

/* `.label = CHART_COLUMN(ALGORITHM) | CHART_COLUMN(KERNEL)` */
#define CHART_COLUMN(index) (1U << (index))

enum chart_style {
	CHART_BARS,  /* labels run down the side, with a bar for each mode */
	CHART_LINES, /* labels run along the bottom, and a panel is one algorithm */
};

/*
 * @panel and @label are sets of columns, whose texts together name a row's place. Each is ordered
 * as its names first appear in the table, except that secure algorithms come first.
 */
struct chart {
	const char *title; /* says what the unit is */
	enum chart_style style;
	unsigned panel;
	unsigned label;
	size_t algorithm;      /* the index of the column that names it */
	size_t mode;	       /* for bars: the index of a column of "single" and "batch", or 0 */
	size_t value;	       /* the index of a column of numbers */
	size_t reference;      /* for lines: the index of another to draw dashed, or 0 */
	bool scale_each_panel; /* for bars, where panels differ too much to share a scale */
};

MUST_CHECK int chart_draw(struct buffer *out, const struct chart *chart, const struct table *table,
			  struct vcs_error *err);

#endif
