#ifndef CLI_MANUAL_SPELLING_H
#define CLI_MANUAL_SPELLING_H

/* The words that a user may type. */

#include "cli/support/command.h"

struct spellings {
	char words[3][40]; /* "-b", "--name", "--alias": those that there are */
	size_t count;
};

struct spellings spellings_of(const struct option *option);

static inline bool spelling_is_long(const char *word)
{
	return word[1] == '-';
}

/* "map" for "map export", and "init" for "init". */
struct span first_word(const struct command *command);
/* Whether no earlier command has the same first word. */
bool introduces_first_word(const struct command *command);

/* Prints the choices or algorithms that @option takes, each after a space. */
void print_values(const struct option *option);

#endif
