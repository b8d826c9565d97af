#include "cli/bench/chart.h"

#include <math.h>
#include <stdlib.h>

#include "cli/bench/machine.h"
#include "lib/quote.h"
#include "lib/text.h"

/* In pixels. */
#define MARGIN 20.0
#define HEADER_HEIGHT 88.0
#define PANEL_WIDTH 220.0
#define PANEL_TITLE_HEIGHT 24.0
#define MIN_PLOT_WIDTH 620.0
#define CHARACTER_WIDTH 7.0
#define BAR_HEIGHT 11.0
#define BAR_GROUP_GAP 7.0
#define VALUE_ROOM 64.0
#define LINES_HEIGHT 130.0
#define AXIS_ROOM 34.0

#define MAX_PANELS_ACROSS 4
#define GRID_STEPS 4

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const palette[] = { "#0072b2", "#e69f00", "#009e73", "#cc79a7",
				       "#56b4e9", "#d55e00", "#999999", "#f0e442" };

/* The chart brings its own background, so it can be read on a page of either shade. */
static const char style[] =
	"<style>text{font:11px sans-serif;fill:#24292f}.page{fill:#fff}"
	".title{font-size:16px}.title,.panel{font-weight:bold}.note{fill:#656d76}"
	".end{text-anchor:end}.grid{stroke:#d8dee4}"
	".reference{fill:none;stroke:#8c959f;stroke-dasharray:4 3}"
	"@media(prefers-color-scheme:dark){text{fill:#e6edf3}.page{fill:#0d1117}"
	".note{fill:#9198a1}.grid{stroke:#30363d}}</style>\n";

/* The distinct names along one dimension, and which of them each row has. */
struct axis {
	struct string_list names;
	size_t *of_row;
	size_t longest;
};

struct drawing {
	struct buffer *out;
	const struct chart *chart;
	const struct table *table;
	struct axis panels, labels, series;
	size_t across;
	double left, panel_width, panel_height;
	double low, high; /* the ends of the scale */
};

struct point {
	double x, y;
};

static int axis_place(struct axis *axis, size_t row, const char *name, struct vcs_error *err)
{
	size_t index = 0;

	while (index < axis->names.count && strcmp(axis->names.items[index], name) != 0)
		index++;
	axis->of_row[row] = index;
	axis->longest = MAX_OF(axis->longest, strlen(name));
	return index < axis->names.count ? 0 : string_list_add(&axis->names, name, err);
}

static int axis_build(struct axis *axis, const struct table *table, unsigned columns,
		      struct vcs_error *err)
{
	struct buffer name = { 0 };
	int rc;

	axis->of_row = array_new(table->count, sizeof(*axis->of_row));
	rc = axis->of_row ? 0 : error_no_memory(err);
	for (size_t row = 0; !rc && row < table->count; row++) {
		buffer_clear(&name);
		for (size_t i = 0; table->columns[i].key; i++)
			if (columns & CHART_COLUMN(i))
				buffer_printf(&name, "%s%s", name.size ? " " : "",
					      table_cell_text(table, row, i).text);
		rc = axis_place(axis, row, buffer_string(&name), err);
		if (!rc)
			rc = buffer_check(&name, err);
	}
	buffer_release(&name);
	return rc;
}

static void axis_release(struct axis *axis)
{
	string_list_release(&axis->names);
	free(axis->of_row);
}

static void append_escaped(struct buffer *out, const char *text)
{
	struct span rest = span_of_string(text);

	while (rest.size) {
		uint32_t code;

		if (!cursor_take_utf8(&code, &rest)) {
			cursor_skip(&rest, 1);
			code = 0xfffd;
		}
		/* XML forbids these even as references. */
		if (code_point_is_control(code) || code == 0xfffe || code == 0xffff)
			code = 0xfffd;
		if (code > '~' || strchr("<>&\"", (int)code))
			buffer_printf(out, "&#%u;", (unsigned)code);
		else
			buffer_append_byte(out, (uint8_t)code);
	}
}

static void draw_text(struct buffer *out, double x, double y, const char *class, const char *text)
{
	buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">", x, y, class);
	append_escaped(out, text);
	buffer_append_string(out, "</text>\n");
}

static const char *colour_of(size_t series)
{
	return palette[series % ARRAY_SIZE(palette)];
}

static void draw_bar(struct buffer *out, struct point at, double length, size_t series)
{
	buffer_printf(out,
		      "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
		      at.x, at.y, length, BAR_HEIGHT - 1, colour_of(series));
}

static void draw_rule(struct buffer *out, const char *class, struct point from, double right,
		      double down)
{
	buffer_printf(out, "<path class=\"%s\" d=\"M%.1f %.1fl%.1f %.1f\"/>\n", class, from.x,
		      from.y, right, down);
}

static double value_at(const struct drawing *drawing, size_t row, size_t column)
{
	return drawing->table->rows[row].cells[column].number;
}

static double bar_group_height(const struct drawing *drawing)
{
	return (double)drawing->series.names.count * BAR_HEIGHT + BAR_GROUP_GAP;
}

static double longest_bar(const struct drawing *drawing, size_t panel)
{
	double longest = 0;

	for (size_t row = 0; drawing->chart->scale_each_panel && row < drawing->table->count; row++)
		if (drawing->panels.of_row[row] == panel)
			longest = fmax(longest, value_at(drawing, row, drawing->chart->value));
	return longest > 0 ? longest : drawing->high;
}

static void draw_bars(const struct drawing *drawing, size_t panel, struct point origin)
{
	const struct string_list *labels = &drawing->labels.names;
	double step = bar_group_height(drawing);
	double scale = (drawing->panel_width - VALUE_ROOM) / longest_bar(drawing, panel);
	size_t column = drawing->chart->value;

	draw_rule(drawing->out, "grid", origin, 0, (double)labels->count * step - BAR_GROUP_GAP);
	for (size_t i = 0; panel % drawing->across == 0 && i < labels->count; i++)
		draw_text(drawing->out, origin.x - 8, origin.y + ((double)i + 0.5) * step, "end",
			  labels->items[i]);
	for (size_t row = 0; row < drawing->table->count; row++) {
		size_t series = drawing->series.of_row[row];
		double value = value_at(drawing, row, column);
		double length = fmax(1, value * scale);
		struct point at = origin;

		if (drawing->panels.of_row[row] != panel || !isfinite(value))
			continue;
		at.y += (double)drawing->labels.of_row[row] * step + (double)series * BAR_HEIGHT;
		draw_bar(drawing->out, at, length, series);
		draw_text(drawing->out, at.x + length + 4, at.y + BAR_HEIGHT - 2, "note",
			  table_cell_text(drawing->table, row, column).text);
	}
}

static struct point line_point(const struct drawing *drawing, struct point origin, size_t label,
			       double value)
{
	double steps = fmax(1, (double)drawing->labels.names.count - 1);

	origin.x += (drawing->panel_width - AXIS_ROOM - MARGIN) * (double)label / steps;
	origin.y += LINES_HEIGHT * (drawing->high - value) / (drawing->high - drawing->low);
	return origin;
}

static void draw_line(const struct drawing *drawing, size_t panel, size_t series, size_t column,
		      struct point origin)
{
	if (column == drawing->chart->value)
		buffer_printf(drawing->out,
			      "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" "
			      "style=\"marker:url(#dot)\" points=\"",
			      colour_of(series));
	else
		buffer_append_string(drawing->out, "<polyline class=\"reference\" points=\"");
	for (size_t row = 0; row < drawing->table->count; row++) {
		double value = value_at(drawing, row, column);
		struct point at = line_point(drawing, origin, drawing->labels.of_row[row], value);

		if (drawing->panels.of_row[row] == panel && drawing->series.of_row[row] == series &&
		    isfinite(value))
			buffer_printf(drawing->out, "%.1f,%.1f ", at.x, at.y);
	}
	buffer_append_string(drawing->out, "\"/>\n");
}

static void draw_lines(const struct drawing *drawing, size_t panel, struct point origin)
{
	const struct string_list *labels = &drawing->labels.names;
	double width = drawing->panel_width - AXIS_ROOM - MARGIN;
	double below = origin.y + LINES_HEIGHT + 16;

	for (int i = 0; i <= GRID_STEPS; i++) {
		double value = drawing->low + (drawing->high - drawing->low) * i / GRID_STEPS;
		struct point at = line_point(drawing, origin, 0, value);

		draw_rule(drawing->out, "grid", at, width, 0);
		buffer_printf(drawing->out,
			      "<text x=\"%.1f\" y=\"%.1f\" class=\"note end\">%g</text>\n",
			      at.x - 6, at.y + 4, value);
	}
	draw_text(drawing->out, origin.x, below, "note", labels->items[0]);
	if (labels->count > 1)
		draw_text(drawing->out, origin.x + width, below, "note end",
			  labels->items[labels->count - 1]);
	for (size_t series = 0; series < drawing->series.names.count; series++) {
		if (drawing->chart->reference)
			draw_line(drawing, panel, series, drawing->chart->reference, origin);
		draw_line(drawing, panel, series, drawing->chart->value, origin);
	}
}

/* Lines need not start from zero, but their grid should fall on whole numbers. */
static void choose_line_scale(struct drawing *drawing)
{
	size_t value = drawing->chart->value;
	size_t reference = drawing->chart->reference ? drawing->chart->reference : value;
	double high = fmax(drawing->high, table_maximum(drawing->table, reference));
	double low = high;

	for (size_t row = 0; row < drawing->table->count; row++)
		low = fmin(low,
			   fmin(value_at(drawing, row, value), value_at(drawing, row, reference)));
	drawing->low = floor(low);
	drawing->high =
		drawing->low + GRID_STEPS * fmax(1, ceil((high - drawing->low) / GRID_STEPS));
}

static void lay_out(struct drawing *drawing)
{
	size_t panels = MAX_OF(drawing->panels.names.count, 1);
	size_t down = (panels + MAX_PANELS_ACROSS - 1) / MAX_PANELS_ACROSS;

	drawing->across = (panels + down - 1) / down;
	drawing->panel_width = fmax(PANEL_WIDTH, MIN_PLOT_WIDTH / (double)drawing->across);
	drawing->panel_height = PANEL_TITLE_HEIGHT + MARGIN;
	drawing->high = fmax(table_maximum(drawing->table, drawing->chart->value), 1e-9);
	if (drawing->chart->style == CHART_BARS) {
		drawing->left = MARGIN + (double)drawing->labels.longest * CHARACTER_WIDTH;
		drawing->panel_height +=
			(double)drawing->labels.names.count * bar_group_height(drawing);
	} else {
		drawing->left = MARGIN + AXIS_ROOM;
		drawing->panel_height += LINES_HEIGHT + MARGIN;
		choose_line_scale(drawing);
	}
}

static void draw_legend(const struct drawing *drawing)
{
	const struct chart *chart = drawing->chart;
	struct point at = { MARGIN, 62 };

	for (size_t i = 0; chart->series && i < drawing->series.names.count; i++) {
		const char *name = drawing->series.names.items[i];

		draw_bar(drawing->out, at, 18, i);
		draw_text(drawing->out, at.x + 24, at.y + 9, "legend", name);
		at.x += 40 + (double)strlen(name) * CHARACTER_WIDTH;
	}
	if (chart->reference) {
		draw_rule(drawing->out, "reference", (struct point){ at.x, at.y + 5 }, 18, 0);
		draw_text(drawing->out, at.x + 24, at.y + 9, "legend",
			  drawing->table->columns[chart->reference].heading);
	}
}

static void draw_header(const struct drawing *drawing)
{
	size_t down = (drawing->panels.names.count + drawing->across - 1) / drawing->across;
	double width = drawing->left + (double)drawing->across * drawing->panel_width;
	double height = HEADER_HEIGHT + (double)down * drawing->panel_height;
	struct buffer *out = drawing->out;
	struct machine machine;

	machine_describe(&machine);
	buffer_printf(out,
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
		      "viewBox=\"0 0 %.0f %.0f\" role=\"img\">\n<title>",
		      width, height, width, height);
	append_escaped(out, drawing->chart->title);
	buffer_printf(out,
		      "</title>\n%s<marker id=\"dot\" overflow=\"visible\">"
		      "<circle r=\"1.4\" fill=\"%s\"/></marker>\n"
		      "<rect class=\"page\" width=\"100%%\" height=\"100%%\" rx=\"6\"/>\n",
		      style, colour_of(0));
	draw_text(out, MARGIN, 30, "title", drawing->chart->title);
	draw_text(out, MARGIN, 48, "note", machine.summary);
	draw_legend(drawing);
}

static void draw_panel(const struct drawing *drawing, size_t panel)
{
	size_t down = panel / drawing->across;
	struct point origin = {
		drawing->left + (double)(panel % drawing->across) * drawing->panel_width,
		HEADER_HEIGHT + PANEL_TITLE_HEIGHT + (double)down * drawing->panel_height,
	};

	draw_text(drawing->out, origin.x, origin.y - 10, "panel",
		  drawing->panels.names.items[panel]);
	if (drawing->chart->style == CHART_BARS)
		draw_bars(drawing, panel, origin);
	else
		draw_lines(drawing, panel, origin);
}

int chart_draw(struct buffer *out, const struct chart *chart, const struct table *table,
	       struct vcs_error *err)
{
	struct drawing drawing = { .out = out, .chart = chart, .table = table };
	int rc = axis_build(&drawing.panels, table, chart->panel, err);

	if (!rc)
		rc = axis_build(&drawing.labels, table, chart->label, err);
	if (!rc)
		rc = axis_build(&drawing.series, table, chart->series, err);
	if (!rc) {
		lay_out(&drawing);
		draw_header(&drawing);
		for (size_t panel = 0; panel < drawing.panels.names.count; panel++)
			draw_panel(&drawing, panel);
		buffer_append_string(out, "</svg>\n");
		rc = buffer_check(out, err);
	}
	axis_release(&drawing.panels);
	axis_release(&drawing.labels);
	axis_release(&drawing.series);
	return rc;
}
