#include <ctype.h>

#include "cli/manual/generate.h"
#include "cli/support/usage.h"

/* What roff would obey, or would typeset as something that a shell does not take. */
static const char *const escapes[UINT8_MAX + 1] = {
	['\\'] = "\\e",	 ['-'] = "\\-",	  ['\''] = "\\(aq", ['"'] = "\\(dq",
	['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
};

static void print_escaped(struct span text)
{
	for (size_t i = 0; i < text.size; i++) {
		if (escapes[text.data[i]])
			fputs(escapes[text.data[i]], stdout);
		else
			putchar(text.data[i]);
	}
}

static void print_bold(const char *text)
{
	fputs("\\fB", stdout);
	print_escaped(span_of_string(text));
	fputs("\\fR", stdout);
}

/* Each empty line becomes the request @gap. */
static void print_lines(const char *text, const char *gap)
{
	struct span rest = span_of_string(text), line;

	while (cursor_take_line(&line, &rest)) {
		if (!line.size)
			fputs(gap, stdout);
		else if (line.data[0] == '.')
			fputs("\\&", stdout);
		print_escaped(line);
		putchar('\n');
	}
}

/* "vcs-map-export", through toupper() for a title or tolower() for a reference. */
static void print_page_name(const struct command *command, int (*change_case)(int))
{
	char name[64];

	snprintf(name, sizeof(name), "vcs %s", command->name);
	for (char *at = name; *at; at++)
		*at = (char)(*at == ' ' ? '-' : change_case((unsigned char)*at));
	print_escaped(span_of_string(name));
}

static void print_reference(const struct command *command)
{
	fputs(".BR ", stdout);
	print_page_name(command, tolower);
	fputs(" (1)", stdout);
}

static void print_heading(const struct command *command)
{
	fputs(".TH ", stdout);
	print_page_name(command, toupper);
	puts(" 1 \"\" vcs \"vcs Manual\"\n.nh\n.ad l\n.SH NAME");
	print_page_name(command, tolower);
	fputs(" \\- ", stdout);
	print_lines(command->summary, "");
}

static void print_synopsis(const struct command *command)
{
	struct span forms = span_of_string(command->usage), form = forms;

	puts(".SH SYNOPSIS\n.nf");
	do {
		cursor_take_line(&form, &forms);
		print_bold("vcs ");
		print_bold(command->name);
		fputs(form.size ? " " : "", stdout);
		print_escaped(form);
		putchar('\n');
	} while (forms.size);
	puts(".fi");
}

static void print_option(const struct option *option)
{
	struct spellings spellings = spellings_of(option);

	puts(".TP");
	for (size_t i = 0; i < spellings.count; i++) {
		fputs(i ? ", " : "", stdout);
		print_bold(spellings.words[i]);
	}
	print_escaped(span_of_string(usage_value(option).text));
	putchar('\n');
	print_lines(option->help, "");
}

static void print_see_also(const struct command *command)
{
	const struct command *other;

	fputs(".SH SEE ALSO\n.BR vcs (1)", stdout);
	for (size_t i = 0; (other = command_at(i)); i++) {
		if (other != command && span_equal(first_word(other), first_word(command))) {
			puts(",");
			print_reference(other);
		}
	}
	putchar('\n');
}

void man_print_page(const struct command *command)
{
	print_heading(command);
	print_synopsis(command);
	puts(".SH DESCRIPTION");
	print_lines(command->description ? command->description : command->summary, ".PP");
	if (command->options)
		puts(".SH OPTIONS");
	for (const struct option *option = command->options; option && option->kind; option++)
		print_option(option);
	if (command->examples) {
		puts(".SH EXAMPLES\n.EX");
		print_lines(command->examples, "");
		puts(".EE");
	}
	print_see_also(command);
}

void man_print_commands(void)
{
	const struct command *command;

	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
		printf(".SS %s\n", usage_topic_title(topic));
		for (size_t i = 0; (command = command_at(i)); i++) {
			if (command->topic != topic)
				continue;
			puts(".TP");
			print_reference(command);
			putchar('\n');
			print_lines(command->summary, "");
		}
	}
}
