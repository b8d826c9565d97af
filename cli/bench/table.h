#ifndef CLI_BENCH_TABLE_H
#define CLI_BENCH_TABLE_H

/* Results as rows of cells, which print as aligned text, JSON or CSV. */

#include "cli/support/json.h"
#include "lib/buffer.h"

#define TABLE_MAX_COLUMNS 12

/* How people see a cell. JSON and CSV hold the plain value. */
enum column_kind {
	COLUMN_TEXT,
	COLUMN_FLAG,	 /* "yes" or nothing */
	COLUMN_COUNT,	 /* "1,234" */
	COLUMN_SIZE,	 /* "8 KiB" */
	COLUMN_RATE,	 /* bytes a second, shown in MB/s */
	COLUMN_REAL,	 /* "1.23" */
	COLUMN_FRACTION, /* 0.012, shown as "1.2%" */
};

struct column {
	const char *key;     /* in JSON and CSV */
	const char *heading; /* NULL leaves it out of the text */
	enum column_kind kind;
	bool bar;    /* on a terminal it also gets a bar; at most one column does */
	bool groups; /* the text has an empty line wherever it changes */
};

/* NULL or NAN where there is no value. The text must outlive the table. */
union cell {
	const char *text;
	double number;
};

struct row {
	union cell cells[TABLE_MAX_COLUMNS];
};

/* Set @columns, which end with { 0 }, and zero the rest. */
struct table {
	const struct column *columns;
	struct row *rows;
	size_t count;
	size_t capacity;
};

struct cell_text {
	char text[96];
};

MUST_CHECK int table_add(struct table *table, const struct row *row, struct vcs_error *err);
void table_release(struct table *table);

/* Sorts by the numbers in @group, rising, and within each by those in @value. */
void table_sort(struct table *table, size_t group, size_t value, bool falling);

/* The cell as people see it. */
struct cell_text table_cell_text(const struct table *table, size_t row, size_t column);
/* The largest number in @column, or 0. */
double table_maximum(const struct table *table, size_t column);

void table_print_text(const struct table *table);
void table_print_csv(const struct table *table);
/* Writes the member @key, an array with an object for each row. */
void table_print_json(struct json *json, const char *key, const struct table *table);

#endif
