#include "cli/bench/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/support/human.h"

#define GAP 2
#define MAX_BAR_WIDTH 40

int table_add(struct table *table, const struct row *row, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(table->rows, table->capacity, table->count + 1, err);

	if (!rc)
		table->rows[table->count++] = *row;
	return rc;
}

void table_release(struct table *table)
{
	free(table->rows);
	*table = (struct table){ .columns = table->columns };
}

struct order {
	size_t group;
	size_t value;
	bool falling;
};

static int compare_cells(const struct row *a, const struct row *b, size_t column)
{
	return (a->cells[column].number > b->cells[column].number) -
	       (a->cells[column].number < b->cells[column].number);
}

static int compare_rows(const struct row *a, const struct row *b, const struct order *order)
{
	int by_group = compare_cells(a, b, order->group);
	int by_value = compare_cells(a, b, order->value);

	if (by_group)
		return by_group;
	return order->falling ? -by_value : by_value;
}

/* By insertion, which keeps equal rows in order on every system. Tables are short. */
void table_sort(struct table *table, size_t group, size_t value, bool falling)
{
	const struct order order = { group, value, falling };

	for (size_t i = 1; i < table->count; i++) {
		const struct row row = table->rows[i];
		size_t at = i;

		for (; at && compare_rows(&table->rows[at - 1], &row, &order) > 0; at--)
			table->rows[at] = table->rows[at - 1];
		table->rows[at] = row;
	}
}

static bool is_absent(enum column_kind kind, union cell cell)
{
	return kind == COLUMN_TEXT ? !cell.text : !isfinite(cell.number);
}

/* "8 KiB" rather than "8.0 KiB", which is kept for sizes that were rounded. */
static struct human exact_size(uint64_t bytes)
{
	struct human size = human_size(bytes);
	char *point = strstr(size.text, ".0 ");

	if (point && bytes % (bytes < MIB ? KIB : MIB) == 0)
		memmove(point, point + 2, strlen(point + 2) + 1);
	return size;
}

struct cell_text table_cell_text(const struct table *table, size_t row, size_t column)
{
	enum column_kind kind = table->columns[column].kind;
	union cell cell = table->rows[row].cells[column];
	struct cell_text out;
	size_t size = sizeof(out.text);

	if (is_absent(kind, cell))
		snprintf(out.text, size, "-");
	else if (kind == COLUMN_TEXT)
		snprintf(out.text, size, "%s", cell.text);
	else if (kind == COLUMN_FLAG)
		snprintf(out.text, size, "%s", cell.number != 0 ? "yes" : "");
	else if (kind == COLUMN_COUNT)
		snprintf(out.text, size, "%s", human_count((uint64_t)cell.number).text);
	else if (kind == COLUMN_SIZE)
		snprintf(out.text, size, "%s", exact_size((uint64_t)cell.number).text);
	else if (kind == COLUMN_RATE)
		snprintf(out.text, size, "%s",
			 human_count((uint64_t)round(cell.number / 1e6)).text);
	else if (kind == COLUMN_FRACTION)
		snprintf(out.text, size, "%.1f%%", cell.number * 100);
	else
		snprintf(out.text, size, "%.2f", cell.number);
	return out;
}

double table_maximum(const struct table *table, size_t column)
{
	double maximum = 0;

	for (size_t row = 0; row < table->count; row++)
		if (isfinite(table->rows[row].cells[column].number))
			maximum = fmax(maximum, table->rows[row].cells[column].number);
	return maximum;
}

struct table_layout {
	int widths[TABLE_MAX_COLUMNS];
	size_t bar_column;
	double bar_scale; /* characters for each unit of its value; 0 for no bars */
};

static int terminal_width(void)
{
	struct winsize window;

	if (!isatty(STDOUT_FILENO))
		return 0;
	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col;
}

static struct table_layout lay_out(const struct table *table)
{
	struct table_layout layout = { 0 };
	int room = terminal_width() - 1;
	double maximum = 0;

	for (size_t i = 0; table->columns[i].key; i++) {
		size_t width;

		if (!table->columns[i].heading)
			continue;
		width = strlen(table->columns[i].heading);
		for (size_t row = 0; row < table->count; row++)
			width = MAX_OF(width, strlen(table_cell_text(table, row, i).text));
		layout.widths[i] = (int)width;
		room -= layout.widths[i] + GAP;
		if (table->columns[i].bar) {
			layout.bar_column = i;
			maximum = table_maximum(table, i);
		}
	}
	if (room > 0 && maximum > 0)
		layout.bar_scale = MIN_OF(room, MAX_BAR_WIDTH) / maximum;
	return layout;
}

/* Spaces are owed in @pending until something follows, so that no line ends with any. */
static void print_aligned(int *pending, const char *text, int width, enum column_kind kind)
{
	int padding = width - (int)strlen(text);
	int before = kind == COLUMN_TEXT || kind == COLUMN_FLAG ? 0 : padding;

	*pending += before;
	if (*text) {
		printf("%*s%s", *pending, "", text);
		*pending = 0;
	}
	*pending += padding - before + GAP;
}

static bool terminal_takes_utf8(void)
{
	static const char *const names[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *locale = getenv(names[i]);

		if (locale && *locale)
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return false;
}

static void print_bar(int indent, double length)
{
	static const char *const blocks[] = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	bool utf8 = terminal_takes_utf8();

	printf("%*s", indent, "");
	for (int eighths = (int)fmax(1, length * 8); eighths > 0; eighths -= 8)
		fputs(utf8 ? blocks[MIN_OF(eighths, 8) - 1] : "#", stdout);
}

static bool starts_group(const struct table *table, size_t row)
{
	for (size_t i = 0; row && table->columns[i].key; i++)
		if (table->columns[i].groups &&
		    strcmp(table_cell_text(table, row, i).text,
			   table_cell_text(table, row - 1, i).text) != 0)
			return true;
	return false;
}

static void print_text_row(const struct table *table, size_t row, const struct table_layout *layout)
{
	int pending = 0;

	for (size_t i = 0; table->columns[i].key; i++)
		if (table->columns[i].heading)
			print_aligned(&pending, table_cell_text(table, row, i).text,
				      layout->widths[i], table->columns[i].kind);
	if (layout->bar_scale > 0) {
		double value = table->rows[row].cells[layout->bar_column].number;

		if (isfinite(value) && value > 0)
			print_bar(pending, value * layout->bar_scale);
	}
	putchar('\n');
}

void table_print_text(const struct table *table)
{
	struct table_layout layout = lay_out(table);
	int pending = 0;

	for (size_t i = 0; table->columns[i].key; i++)
		if (table->columns[i].heading)
			print_aligned(&pending, table->columns[i].heading, layout.widths[i],
				      table->columns[i].kind);
	putchar('\n');
	for (size_t row = 0; row < table->count; row++) {
		if (starts_group(table, row))
			putchar('\n');
		print_text_row(table, row, &layout);
	}
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void print_csv_text(const char *text)
{
	bool quoted = strpbrk(text, ",;\"\t\r\n");

	if (quoted)
		putchar('"');
	if (strspn(text, "=+-@\t\r\n"))
		putchar('\'');
	for (; *text; text++) {
		if (*text == '"')
			putchar('"');
		putchar(*text);
	}
	if (quoted)
		putchar('"');
}

static bool is_whole(enum column_kind kind)
{
	return kind == COLUMN_COUNT || kind == COLUMN_SIZE || kind == COLUMN_RATE;
}

static void print_csv_cell(enum column_kind kind, union cell cell)
{
	if (is_absent(kind, cell))
		return;
	if (kind == COLUMN_TEXT)
		print_csv_text(cell.text);
	else if (kind == COLUMN_FLAG)
		fputs(cell.number != 0 ? "true" : "false", stdout);
	else
		printf(is_whole(kind) ? "%.0f" : "%.6g", cell.number);
}

void table_print_csv(const struct table *table)
{
	const struct column *columns = table->columns;

	for (size_t i = 0; columns[i].key; i++)
		printf("%s%c", columns[i].key, columns[i + 1].key ? ',' : '\n');
	for (size_t row = 0; row < table->count; row++) {
		for (size_t i = 0; columns[i].key; i++) {
			print_csv_cell(columns[i].kind, table->rows[row].cells[i]);
			putchar(columns[i + 1].key ? ',' : '\n');
		}
	}
}

static void print_json_cell(struct json *json, const struct column *column, union cell cell)
{
	if (is_absent(column->kind, cell))
		json_string(json, column->key, NULL);
	else if (column->kind == COLUMN_TEXT)
		json_string(json, column->key, cell.text);
	else if (column->kind == COLUMN_FLAG)
		json_bool(json, column->key, cell.number != 0);
	else if (is_whole(column->kind))
		json_uint(json, column->key, (uint64_t)round(cell.number));
	else
		json_double(json, column->key, cell.number);
}

void table_print_json(struct json *json, const char *key, const struct table *table)
{
	json_begin_array(json, key);
	for (size_t row = 0; row < table->count; row++) {
		json_begin_object(json, NULL);
		for (size_t i = 0; table->columns[i].key; i++)
			print_json_cell(json, &table->columns[i], table->rows[row].cells[i]);
		json_end_object(json);
	}
	json_end_array(json);
}
