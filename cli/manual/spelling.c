#include "cli/manual/spelling.h"

#include <stdio.h>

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
