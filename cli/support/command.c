#include "cli/support/command.h"

#include "cli/support/suggest.h"
#include "command_list.h"

#define DECLARE_COMMAND(name) extern const struct command name##_command;
EACH_COMMAND(DECLARE_COMMAND)

#define ADDRESS_OF_COMMAND(name) &name##_command,
static const struct command *const commands[] = { EACH_COMMAND(ADDRESS_OF_COMMAND) };

const struct command *command_at(size_t index)
{
	return index < ARRAY_SIZE(commands) ? commands[index] : NULL;
}

const char *command_in_group(const struct command *command, const char *group)
{
	size_t size = strlen(group);

	if (string_starts_with(command->name, group) && command->name[size] == ' ')
		return command->name + size + 1;
	return NULL;
}

bool command_group_exists(const char *group)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (command_in_group(commands[i], group))
			return true;
	return false;
}

static int find_in_group(const struct command **out, const char *group, const char *word,
			 struct vcs_error *err)
{
	struct suggestion guess = { .typed = word };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *name = command_in_group(commands[i], group);

		if (!name)
			continue;
		if (!strcmp(name, word)) {
			*out = commands[i];
			return 0;
		}
		suggestion_consider(&guess, span_of_string(name));
	}
	return usage_error(err, "'%s %s' is not a command%s", group, word,
			   suggestion_text(&guess, ""));
}

static int find_single(const struct command **out, const char *word, struct vcs_error *err)
{
	struct suggestion guess = { .typed = word };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *name = commands[i]->name, *space = strchr(name, ' ');

		if (!strcmp(name, word)) {
			*out = commands[i];
			return 0;
		}
		suggestion_consider(&guess, span_of(name, strcspn(name, " ")));
		suggestion_consider(&guess, span_of_string(name));
		/* The group was left out, as in "vcs export". */
		if (space && !strcmp(space + 1, word) && !guess.best.size)
			guess.best = span_of_string(name);
	}
	return usage_error(err, "'%s' is not a command%s", word, suggestion_text(&guess, ""));
}

int command_find(const struct command **out, size_t *taken, char *const *words, size_t count,
		 struct vcs_error *err)
{
	if (!command_group_exists(words[0])) {
		*taken = 1;
		return find_single(out, words[0], err);
	}
	if (count < 2)
		return usage_error(err, "'%s' needs a subcommand", words[0]);
	*taken = 2;
	return find_in_group(out, words[0], words[1], err);
}
