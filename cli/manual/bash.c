/* The arms of _vcs_lookup(); completion.bash explains the keys and answers. */

#include <stdio.h>

#include "cli/manual/generate.h"

static const char *kind_name(enum option_kind kind)
{
	switch (kind) {
	case OPTION_FILE:
		return "file";
	case OPTION_DIRECTORY:
		return "directory";
	case OPTION_REVISION:
		return "revision";
	default:
		return "text";
	}
}

static void print_value(const struct command *command, const struct option *option)
{
	struct spellings spellings = spellings_of(option);

	for (size_t i = 0; i < spellings.count; i++)
		printf("%s'%s %s %s'", i ? " | " : "\t", option->implied ? "attached" : "value",
		       command->name, spellings.words[i]);
	if (option->kind == OPTION_ALGORITHM || option->kind == OPTION_FORMAT)
		printf(") answer='%s", option->list ? "list" : "word");
	else
		printf(") answer='%s", option->choices ? "word" : kind_name(option->kind));
	print_values(option);
	puts("' ;;");
}

static void print_options(const struct command *command)
{
	printf("\t'options %s') answer='--help", command->name);
	for (const struct option *option = command->options; option && option->kind; option++) {
		struct spellings spellings = spellings_of(option);
		bool needs_value = option_takes_value(option) && !option->implied;

		for (size_t i = 0; i < spellings.count; i++)
			printf(" %s%s", spellings.words[i],
			       needs_value && spelling_is_long(spellings.words[i]) ? "=" : "");
	}
	puts("' ;;");
}

static void print_command(const struct command *command)
{
	print_options(command);
	printf("\t'operands %s') answer=%s ;;\n", command->name, kind_name(command->operands));
	for (const struct option *option = command->options; option && option->kind; option++)
		if (option_takes_value(option))
			print_value(command, option);
}

static void print_group(struct span group)
{
	const struct command *command;

	printf("\t'commands %.*s') answer='", SPAN_ARG(group));
	for (size_t i = 0; (command = command_at(i)); i++)
		if (span_equal(first_word(command), group))
			fputs(command->name + group.size, stdout);
	puts("' ;;");
}

void bash_print_table(void)
{
	const struct command *command;

	fputs("\tcommands) answer='", stdout);
	for (size_t i = 0; (command = command_at(i)); i++)
		if (introduces_first_word(command))
			printf(" %.*s", SPAN_ARG(first_word(command)));
	puts("' ;;");
	for (size_t i = 0; (command = command_at(i)); i++) {
		if (strchr(command->name, ' ') && introduces_first_word(command))
			print_group(first_word(command));
		print_command(command);
	}
}
