#ifndef CLI_MANUAL_GENERATE_H
#define CLI_MANUAL_GENERATE_H

/* Manual pages and shell completion, printed at build time from the commands' own data. */

#include "cli/support/command.h"

void man_print_page(const struct command *command);

/* Each of these prints what stands for the line "@GENERATED@" in its template. */
void man_print_commands(void);
void bash_print_table(void);
void zsh_print_tables(void);

/* The words that a user may type. */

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
