#include "cli/bench/overview.h"

#include <stdio.h>

#include "cli/bench/selection.h"

#define NAME_WIDTH 15
#define RATE_WIDTH 6

static bool has_text(const struct table *table, size_t row, size_t column, const char *text)
{
	return !strcmp(table->rows[row].cells[column].text, text);
}

static double size_at(const struct overview *overview, const struct table *table, size_t row)
{
	return table->rows[row].cells[overview->size].number;
}

/* The first row after @row that has another size. */
static size_t next_size(const struct overview *overview, const struct table *table, size_t row)
{
	double size = size_at(overview, table, row);

	while (row < table->count && size_at(overview, table, row) == size)
		row++;
	return row;
}

static void print_headings(const struct overview *overview, const struct table *table)
{
	printf("%*s", NAME_WIDTH, "");
	for (size_t row = 0; row < table->count; row = next_size(overview, table, row))
		printf("   %*s", 2 * RATE_WIDTH + 1,
		       table_cell_text(table, row, overview->size).text);
	printf("\n%-*s", NAME_WIDTH, "ALGORITHM");
	for (size_t row = 0; row < table->count; row = next_size(overview, table, row))
		printf("   %*s %*s", RATE_WIDTH, "single", RATE_WIDTH, "batch");
	putchar('\n');
}

static struct cell_text find_rate(const struct overview *overview, const struct table *table,
				  size_t row, const char *name, const char *mode)
{
	for (size_t end = next_size(overview, table, row); row < end; row++)
		if (has_text(table, row, overview->algorithm, name) &&
		    has_text(table, row, overview->mode, mode))
			return table_cell_text(table, row, overview->rate);
	return (struct cell_text){ "-" };
}

static void print_algorithm(const struct overview *overview, const struct table *table,
			    const char *name)
{
	printf("%-*s", NAME_WIDTH, name);
	for (size_t row = 0; row < table->count; row = next_size(overview, table, row))
		printf("   %*s %*s", RATE_WIDTH,
		       find_rate(overview, table, row, name, "single").text, RATE_WIDTH,
		       find_rate(overview, table, row, name, "batch").text);
	putchar('\n');
}

/* In the order of their batches of the largest size. */
static void print_group(const struct overview *overview, const struct table *table, bool secure)
{
	const char *heading = secure ? "" : "\nInsecure as object ids or public checksums:\n";

	for (size_t row = 0; row < table->count; row++) {
		const char *name = table->rows[row].cells[overview->algorithm].text;

		if (size_at(overview, table, row) == size_at(overview, table, table->count - 1) &&
		    has_text(table, row, overview->mode, "batch") &&
		    names_secure_algorithm(name) == secure) {
			fputs(heading, stdout);
			heading = "";
			print_algorithm(overview, table, name);
		}
	}
}

void overview_print(const struct overview *overview, const struct table *table)
{
	print_headings(overview, table);
	print_group(overview, table, true);
	print_group(overview, table, false);
}
