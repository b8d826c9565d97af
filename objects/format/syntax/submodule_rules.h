#ifndef OBJECTS_FORMAT_SYNTAX_SUBMODULE_RULES_H
#define OBJECTS_FORMAT_SYNTAX_SUBMODULE_RULES_H

/* What git refuses in .gitmodules, because it could harm whoever clones recursively. */

#include "lib/cursor.h"

/* The name becomes a path under modules/, which it must not leave. */
bool submodule_name_is_safe(struct span name);
/* It must not pass for an option, lack a host, or smuggle a line to a credential helper. */
bool submodule_url_is_safe(const char *url);

#endif
