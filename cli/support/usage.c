#include "cli/support/usage.h"

#define LINE_WIDTH 80
#define HELP_COLUMN 26

static const char *const topic_titles[TOPIC_COUNT] = {
	[TOPIC_CONVERT] = "Move a repository to another hash",
	[TOPIC_SERVE] = "Serve git under another hash",
	[TOPIC_HASHES] = "Choose and use a hash",
	[TOPIC_EVERYDAY] = "Keep history, under any hash",
	[TOPIC_PLUMBING] = "Objects and refs, for scripts",
};

const char *usage_topic_title(enum topic topic)
{
	return topic_titles[topic];
}

/* Continues a line that has reached @column, wrapping at spaces. */
static void print_wrapped(FILE *out, int column, const char *text)
{
	while (*text) {
		int size = (int)strcspn(text, " ");

		if (column + 1 + size > LINE_WIDTH) {
			fputc('\n', out);
			column = 0;
		}
		column += fprintf(out, "%*s%.*s", MAX_OF(HELP_COLUMN - column, 1), "", size, text);
		text += size + (text[size] == ' ');
	}
	fputc('\n', out);
}

static void print_summary(FILE *out, const struct command *command)
{
	fprintf(out, "  %-15s %s\n", command->name, command->summary);
}

static void print_topic(FILE *out, enum topic topic)
{
	const struct command *command;
	bool titled = false;

	for (size_t i = 0; (command = command_at(i)); i++) {
		if (command->topic != topic)
			continue;
		if (!titled)
			fprintf(out, "\n%s:\n", topic_titles[topic]);
		titled = true;
		print_summary(out, command);
	}
}

void usage_print_overview(FILE *out)
{
	fputs("usage: vcs [-C DIR] COMMAND [ARGUMENT...]\n"
	      "   or: vcs --version\n\n"
	      "A git-compatible object store whose hash function is a plug-in.\n",
	      out);
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
		print_topic(out, topic);
	fputs("\n'vcs help COMMAND' explains one. -C runs it as if started in DIR.\n"
	      "Exit status: 0 done, 1 failed or \"no\", 2 usage, 3 a choice is needed.\n",
	      out);
}

void usage_print_group(FILE *out, const char *group)
{
	const struct command *command;

	fprintf(out, "usage: vcs %s SUBCOMMAND [ARGUMENT...]\n\n", group);
	for (size_t i = 0; (command = command_at(i)); i++)
		if (command_in_group(command, group))
			print_summary(out, command);
	fprintf(out, "\n'vcs help %s SUBCOMMAND' explains one.\n", group);
}

void usage_print_forms(FILE *out, const struct command *command)
{
	struct span forms = span_of_string(command->usage), form = forms;
	const char *label = "usage:";

	do {
		cursor_take_line(&form, &forms);
		fprintf(out, "%6s vcs %s%s%.*s\n", label, command->name, form.size ? " " : "",
			SPAN_ARG(form));
		label = "or:";
	} while (forms.size);
}

static const char *value_name(const struct option *option)
{
	if (option->value_name)
		return option->value_name;
	switch (option->kind) {
	case OPTION_FILE:
		return "FILE";
	case OPTION_DIRECTORY:
		return "DIR";
	case OPTION_REVISION:
		return "REV";
	case OPTION_ALGORITHM:
	case OPTION_FORMAT:
		return option->list ? "ALG,..." : "ALG";
	case OPTION_THREADS:
	case OPTION_NUMBER:
		return "N";
	case OPTION_SIZE:
		return "SIZE";
	default:
		return "TEXT";
	}
}

static void append(struct value_text *value, const char *first, const char *second)
{
	size_t used = strlen(value->text);

	snprintf(value->text + used, sizeof(value->text) - used, "%s%s", first, second);
}

struct value_text usage_value(const struct option *option)
{
	struct value_text value = { "" };

	if (!option_takes_value(option))
		return value;
	append(&value, option->implied ? "[" : "", option->name ? "=" : " ");
	if (option->choices && !option->value_name)
		for (size_t i = 0; option->choices[i]; i++)
			append(&value, i ? "|" : "", option->choices[i]);
	else
		append(&value, "", value_name(option));
	append(&value, "", option->implied ? "]" : "");
	return value;
}

/* Returns the number of columns that it filled. */
static int print_spellings(FILE *out, const struct option *option)
{
	int width = fprintf(out, "  ");

	if (option->letter)
		width += fprintf(out, "-%c%s", option->letter, option->name ? ", " : "");
	if (option->name)
		width += fprintf(out, "--%s", option->name);
	if (option->alias)
		width += fprintf(out, ", --%s", option->alias);
	return width + fprintf(out, "%s", usage_value(option).text);
}

static void print_option(FILE *out, const struct option *option)
{
	int column = print_spellings(out, option);

	if (column + 2 > HELP_COLUMN) {
		fputc('\n', out);
		column = 0;
	}
	print_wrapped(out, column, option->help);
}

void usage_print_command(FILE *out, const struct command *command)
{
	usage_print_forms(out, command);
	fprintf(out, "\n%s\n", command->description ? command->description : command->summary);
	if (command->options)
		fputs("\nOptions:\n", out);
	for (const struct option *option = command->options; option && option->kind; option++)
		print_option(out, option);
	if (command->examples) {
		struct span lines = span_of_string(command->examples), line;

		fputs("\nExamples:\n", out);
		while (cursor_take_line(&line, &lines))
			fprintf(out, "%s%.*s\n", line.size ? "  " : "", SPAN_ARG(line));
	}
}
