/* The functions that completion.zsh asks for commands and for the specifications of _arguments. */

#include <stdio.h>

#include "cli/manual/generate.h"

/* For use inside single quotes. */
static void print_description(const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\'", stdout);
		else if (strchr("[]:\\", *text))
			putchar('\\');
		putchar(*text);
	}
}

static const char *action(enum option_kind kind)
{
	switch (kind) {
	case OPTION_FILE:
		return "file:_files";
	case OPTION_DIRECTORY:
		return "directory:_files -/";
	case OPTION_REVISION:
		return "revision:_vcs_revisions";
	default:
		return "value: ";
	}
}

static void print_value(const struct option *option)
{
	fputs(option->implied ? "::" : ":", stdout);
	if (option->kind == OPTION_ALGORITHM || option->kind == OPTION_FORMAT)
		printf("algorithm:%scompadd -", option->list ? "_sequence " : "");
	else
		fputs(option->choices ? "choice:compadd -" : action(option->kind), stdout);
	print_values(option);
}

/* Says whether the value is in the same word, in the next, or in either. */
static const char *value_place(const struct option *option, const char *spelling)
{
	if (!option_takes_value(option))
		return "";
	if (spelling_is_long(spelling))
		return option->implied ? "=-" : "=";
	return option->implied ? "-" : "+";
}

static void print_option(const struct option *option)
{
	struct spellings spellings = spellings_of(option);

	for (size_t i = 0; i < spellings.count; i++) {
		printf("\t\t'%s%s%s[", option->list ? "*" : "", spellings.words[i],
		       value_place(option, spellings.words[i]));
		print_description(option->help);
		putchar(']');
		if (option_takes_value(option))
			print_value(option);
		puts("'");
	}
}

static void print_specifications(const struct command *command)
{
	printf("\t'%s') specifications=(\n", command->name);
	for (const struct option *option = command->options; option && option->kind; option++)
		print_option(option);
	if (command->max_operands)
		printf("\t\t'*:%s'\n", action(command->operands));
	puts("\t) ;;");
}

void zsh_print_tables(void)
{
	const struct command *command;

	puts("_vcs_summaries() {\n\tsummaries=(");
	for (size_t i = 0; (command = command_at(i)); i++) {
		printf("\t\t'%s:", command->name);
		print_description(command->summary);
		puts("'");
	}
	puts("\t)\n}\n\n_vcs_specifications() {\n\tcase $1 in");
	for (size_t i = 0; (command = command_at(i)); i++)
		print_specifications(command);
	puts("\t*) return 1 ;;\n\tesac\n}");
}
