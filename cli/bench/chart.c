#include "cli/bench/chart.h"

#include <math.h>
#include <stdlib.h>

#include "cli/bench/machine.h"
#include "cli/bench/selection.h"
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
#define HEADING_HEIGHT 24.0
#define VALUE_ROOM 64.0
#define LINES_HEIGHT 130.0
#define AXIS_ROOM 34.0

#define MAX_PANELS_ACROSS 4
#define GRID_STEPS 4
/* Bars are cut at this multiple of the longest secure one, lest HighwayHash flatten the rest. */
#define MAX_OVERHANG 1.2

/* By [secure][batch]: Okabe and Ito's vermilion and blue, which colour-blind readers tell apart. */
static const char *const colours[2][2] = { { "#d55e00", "#f0b27f" }, { "#0072b2", "#86c1e6" } };

/* The chart brings its own background, so it can be read on a page of either shade. */
static const char style[] =
	"<style>text{font:11px sans-serif;fill:#24292f}.page{fill:#fff}"
	".title{font-size:16px}.title,.panel{font-weight:bold}.note{fill:#656d76}"
	".end{text-anchor:end}.grid{stroke:#d8dee4}.cut{stroke:#fff;stroke-width:3}"
	".reference{fill:none;stroke:#8c959f;stroke-dasharray:4 3}"
	"@media(prefers-color-scheme:dark){text{fill:#e6edf3}.page{fill:#0d1117}"
	".note{fill:#9198a1}.grid{stroke:#30363d}.cut{stroke:#0d1117}}</style>\n";

/* The distinct names along one dimension, and which of them each row has. */
struct axis {
	struct string_list names;
	size_t *of_row;
	size_t longest;
	size_t secure; /* how many of the names a secure algorithm has; they come first */
};

struct drawing {
	struct buffer *out;
	const struct chart *chart;
	const struct table *table;
	struct axis panels, labels;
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

static bool is_secure(const struct drawing *drawing, size_t row)
{
	return names_secure_algorithm(
		drawing->table->rows[row].cells[drawing->chart->algorithm].text);
}

static bool is_batch(const struct drawing *drawing, size_t row)
{
	size_t mode = drawing->chart->mode;

	return mode && !strcmp(drawing->table->rows[row].cells[mode].text, "batch");
}

static int axis_add_rows(struct axis *axis, const struct drawing *drawing, unsigned columns,
			 bool secure, struct vcs_error *err)
{
	const struct table *table = drawing->table;
	struct buffer name = { 0 };
	int rc = 0;

	for (size_t row = 0; !rc && row < table->count; row++) {
		if (is_secure(drawing, row) != secure)
			continue;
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

static int axis_build(struct axis *axis, const struct drawing *drawing, unsigned columns,
		      struct vcs_error *err)
{
	int rc;

	axis->of_row = array_new(drawing->table->count, sizeof(*axis->of_row));
	rc = axis->of_row ? axis_add_rows(axis, drawing, columns, true, err) : error_no_memory(err);
	axis->secure = axis->names.count;
	return rc ? rc : axis_add_rows(axis, drawing, columns, false, err);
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

static void draw_bar(struct buffer *out, struct point at, double length, const char *colour)
{
	buffer_printf(out,
		      "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
		      at.x, at.y, length, BAR_HEIGHT - 1, colour);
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
	return (drawing->chart->mode ? 2 : 1) * BAR_HEIGHT + BAR_GROUP_GAP;
}

/* How far down a panel the bars of @label start. A heading precedes the insecure ones. */
static double label_offset(const struct drawing *drawing, size_t label)
{
	const struct axis *labels = &drawing->labels;
	bool after_heading = label >= labels->secure && labels->secure < labels->names.count;

	return (double)label * bar_group_height(drawing) + (after_heading ? HEADING_HEIGHT : 0);
}

/* The value of a bar that fills @panel. */
static double full_bar(const struct drawing *drawing, size_t panel)
{
	double longest = 1e-9, secure = 0;

	for (size_t row = 0; row < drawing->table->count; row++) {
		double value = value_at(drawing, row, drawing->chart->value);

		if (!isfinite(value) ||
		    (drawing->chart->scale_each_panel && drawing->panels.of_row[row] != panel))
			continue;
		longest = fmax(longest, value);
		if (is_secure(drawing, row))
			secure = fmax(secure, value);
	}
	return secure > 0 ? fmin(longest, secure * MAX_OVERHANG) : longest;
}

/* Two slashes through the bar that ends at @end. */
static void draw_cut(struct buffer *out, struct point end)
{
	for (int i = 1; i <= 2; i++)
		draw_rule(out, "cut", (struct point){ end.x - 6 - 7 * i, end.y + BAR_HEIGHT - 0.5 },
			  4, -BAR_HEIGHT);
}

static void draw_labels(const struct drawing *drawing, struct point origin)
{
	const struct axis *labels = &drawing->labels;

	for (size_t i = 0; i < labels->names.count; i++) {
		double top = origin.y + label_offset(drawing, i);

		if (i == labels->secure)
			draw_text(drawing->out, origin.x - 8, top - 8, "panel end", "insecure");
		draw_text(drawing->out, origin.x - 8, top + bar_group_height(drawing) / 2, "end",
			  labels->names.items[i]);
	}
}

static void draw_bars(const struct drawing *drawing, size_t panel, struct point origin)
{
	double full = full_bar(drawing, panel);
	double scale = (drawing->panel_width - VALUE_ROOM) / full;
	size_t column = drawing->chart->value;

	draw_rule(drawing->out, "grid", origin, 0,
		  label_offset(drawing, drawing->labels.names.count) - BAR_GROUP_GAP);
	if (panel % drawing->across == 0)
		draw_labels(drawing, origin);
	for (size_t row = 0; row < drawing->table->count; row++) {
		bool batch = is_batch(drawing, row);
		double value = value_at(drawing, row, column);
		double length = fmax(1, fmin(value, full) * scale);
		struct point at = origin;

		if (drawing->panels.of_row[row] != panel || !isfinite(value))
			continue;
		at.y += label_offset(drawing, drawing->labels.of_row[row]) + batch * BAR_HEIGHT;
		draw_bar(drawing->out, at, length, colours[is_secure(drawing, row)][batch]);
		at.x += length;
		if (value > full)
			draw_cut(drawing->out, at);
		draw_text(drawing->out, at.x + 4, at.y + BAR_HEIGHT - 2, "note",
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

static void draw_line(const struct drawing *drawing, size_t panel, size_t column,
		      struct point origin)
{
	bool secure = panel < drawing->panels.secure;

	if (column == drawing->chart->value)
		buffer_printf(drawing->out,
			      "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" "
			      "style=\"marker:url(#dot%d)\" points=\"",
			      colours[secure][0], secure);
	else
		buffer_append_string(drawing->out, "<polyline class=\"reference\" points=\"");
	for (size_t row = 0; row < drawing->table->count; row++) {
		double value = value_at(drawing, row, column);
		struct point at = line_point(drawing, origin, drawing->labels.of_row[row], value);

		if (drawing->panels.of_row[row] == panel && isfinite(value))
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
	if (panel >= drawing->panels.secure)
		draw_text(drawing->out, origin.x + width, origin.y - 10, "note end", "insecure");
	if (drawing->chart->reference)
		draw_line(drawing, panel, drawing->chart->reference, origin);
	draw_line(drawing, panel, drawing->chart->value, origin);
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
		drawing->left =
			MARGIN + (double)MAX_OF(drawing->labels.longest, sizeof("insecure")) *
					 CHARACTER_WIDTH;
		drawing->panel_height += label_offset(drawing, drawing->labels.names.count);
	} else {
		drawing->left = MARGIN + AXIS_ROOM;
		drawing->panel_height += LINES_HEIGHT + MARGIN;
		choose_line_scale(drawing);
	}
}

static bool has_colour(const struct drawing *drawing, bool secure, bool batch)
{
	for (size_t row = 0; row < drawing->table->count; row++)
		if (is_secure(drawing, row) == secure && is_batch(drawing, row) == batch)
			return true;
	return false;
}

static bool has_cut_bar(const struct drawing *drawing)
{
	for (size_t panel = 0; panel < drawing->panels.names.count; panel++) {
		double full = full_bar(drawing, panel);

		for (size_t row = 0; row < drawing->table->count; row++)
			if (drawing->panels.of_row[row] == panel &&
			    value_at(drawing, row, drawing->chart->value) > full)
				return true;
	}
	return false;
}

static void draw_legend(const struct drawing *drawing)
{
	static const char *const names[2][2] = { { "insecure", "insecure, batch" },
						 { "secure", "secure, batch" } };
	const struct chart *chart = drawing->chart;
	struct point at = { MARGIN, 62 };

	for (int secure = 1; secure >= 0; secure--) {
		for (int batch = 0; batch <= 1; batch++) {
			if (!has_colour(drawing, secure, batch))
				continue;
			draw_bar(drawing->out, at, 18, colours[secure][batch]);
			draw_text(drawing->out, at.x + 24, at.y + 9, "legend",
				  names[secure][batch]);
			at.x += 36 + (double)strlen(names[secure][batch]) * CHARACTER_WIDTH;
		}
	}
	if (chart->style == CHART_BARS && has_cut_bar(drawing)) {
		draw_bar(drawing->out, at, 28, colours[0][0]);
		draw_cut(drawing->out, (struct point){ at.x + 28, at.y });
		draw_text(drawing->out, at.x + 34, at.y + 9, "legend", "off the scale");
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
	buffer_printf(out, "</title>\n%s", style);
	for (int secure = 0; secure <= 1; secure++)
		buffer_printf(out,
			      "<marker id=\"dot%d\" overflow=\"visible\">"
			      "<circle r=\"1.4\" fill=\"%s\"/></marker>\n",
			      secure, colours[secure][0]);
	buffer_append_string(out,
			     "<rect class=\"page\" width=\"100%\" height=\"100%\" rx=\"6\"/>\n");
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
	int rc = axis_build(&drawing.panels, &drawing, chart->panel, err);

	if (!rc)
		rc = axis_build(&drawing.labels, &drawing, chart->label, err);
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
	return rc;
}
