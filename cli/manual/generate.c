#include "cli/manual/generate.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/support/output.h"

struct spellings spellings_of(const struct option *option)
{
	struct spellings all = { 0 };

	if (option->letter)
		snprintf(all.words[all.count++], sizeof(all.words[0]), "-%c", option->letter);
	if (option->name)
		snprintf(all.words[all.count++], sizeof(all.words[0]), "--%s", option->name);
	if (option->alias)
		snprintf(all.words[all.count++], sizeof(all.words[0]), "--%s", option->alias);
	return all;
}

struct span first_word(const struct command *command)
{
	return span_of(command->name, strcspn(command->name, " "));
}

bool introduces_first_word(const struct command *command)
{
	size_t i = 0;

	while (!span_equal(first_word(command_at(i)), first_word(command)))
		i++;
	return command_at(i) == command;
}

void print_values(const struct option *option)
{
	const struct vcs_hash *hash;

	for (size_t i = 0; option->choices && option->choices[i]; i++)
		printf(" %s", option->choices[i]);
	for (size_t i = 0; (hash = hash_at(i)); i++)
		if (option->kind == OPTION_ALGORITHM ||
		    (option->kind == OPTION_FORMAT && hash->flags & HASH_OBJECT_FORMAT))
			printf(" %s", hash->name);
}

static const struct generator {
	const char *name;
	void (*print)(void);
} generators[] = {
	{ "overview", man_print_commands },
	{ "bash", bash_print_table },
	{ "zsh", zsh_print_tables },
};

static int fill_in(const struct generator *generator, const char *path, struct vcs_error *err)
{
	FILE *in = fopen(path, "re");
	char *line = NULL;
	size_t capacity = 0;
	int rc = 0;

	if (!in)
		return error_from_errno(err, "cannot open '%s'", path);
	while (getline(&line, &capacity, in) >= 0) {
		if (strstr(line, "@GENERATED@"))
			generator->print();
		else
			fputs(line, stdout);
	}
	if (!feof(in))
		rc = error_from_errno(err, "cannot read '%s'", path);
	free(line);
	fclose(in);
	return rc;
}

static int print_page(char **words, size_t count, struct vcs_error *err)
{
	const struct command *command;
	size_t taken;
	int rc = command_find(&command, &taken, words, count, err);

	if (!rc)
		man_print_page(command);
	return rc;
}

static int generate(char **words, size_t count, struct vcs_error *err)
{
	if (count >= 2 && !strcmp(words[0], "page"))
		return print_page(words + 1, count - 1, err);
	for (size_t i = 0; count == 2 && i < ARRAY_SIZE(generators); i++)
		if (!strcmp(words[0], generators[i].name))
			return fill_in(&generators[i], words[1], err);
	return usage_error(err,
			   "give 'page COMMAND', or 'overview', 'bash' or 'zsh' and a template");
}

int main(int argc, char **argv)
{
	struct vcs_error err = { 0 };

	if (!generate(argv + 1, (size_t)argc - 1, &err) && !output_flush(&err))
		return EXIT_SUCCESS;
	message_error("%s", err.message);
	return EXIT_FAILURE;
}
