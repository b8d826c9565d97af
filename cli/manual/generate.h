#ifndef CLI_MANUAL_GENERATE_H
#define CLI_MANUAL_GENERATE_H

/* Manual pages and shell completion, printed at build time from the commands' own data. */

#include "cli/support/command.h"

void man_print_page(const struct command *command);

/* Each of these prints what stands for the line "@GENERATED@" in its template. */
void man_print_commands(void);
void bash_print_table(void);
void zsh_print_tables(void);

#endif
