#include "cli/manual/generate.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/support/output.h"

static const struct template
{
	const char *name;
	void (*print)(void);
}
templates[] = {
	{ "overview", man_print_commands },
	{ "bash", bash_print_table },
	{ "zsh", zsh_print_tables },
};

static int fill_in(const struct template *template, const char *path, struct vcs_error *err)
{
	FILE *in = fopen(path, "re");
	char *line = NULL;
	size_t capacity = 0;
	int rc = 0;

	if (!in)
		return error_from_errno(err, "cannot open '%s'", path);
	while (getline(&line, &capacity, in) >= 0) {
		if (strstr(line, "@GENERATED@"))
			template->print();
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
	for (size_t i = 0; count == 2 && i < ARRAY_SIZE(templates); i++)
		if (!strcmp(words[0], templates[i].name))
			return fill_in(&templates[i], words[1], err);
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
