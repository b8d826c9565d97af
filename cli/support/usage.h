#ifndef CLI_SUPPORT_USAGE_H
#define CLI_SUPPORT_USAGE_H

/* Help, printed from the commands' own data. */

#include <stdio.h>

#include "cli/support/command.h"

struct value_text {
	char text[80];
};

const char *usage_topic_title(enum topic topic);
/* What follows the name of @option: "=ALG", "[=N]", " FILE" or nothing. */
struct value_text usage_value(const struct option *option);

/* Every command, by topic. */
void usage_print_overview(FILE *out);
void usage_print_group(FILE *out, const char *group);
/* Only the "usage:" lines. */
void usage_print_forms(FILE *out, const struct command *command);
void usage_print_command(FILE *out, const struct command *command);

#endif
