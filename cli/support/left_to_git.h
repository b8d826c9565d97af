#ifndef CLI_SUPPORT_LEFT_TO_GIT_H
#define CLI_SUPPORT_LEFT_TO_GIT_H

/* The commands that people know from git, and vcs does not have. */

#include <stdbool.h>

bool is_left_to_git(const char *command);
/* Says on stderr how to run it on the repository around the current directory. */
void explain_left_to_git(const char *command);

#endif
