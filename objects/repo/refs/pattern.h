#ifndef OBJECTS_REPO_REFS_PATTERN_H
#define OBJECTS_REPO_REFS_PATTERN_H

/* The patterns of --refs and --exclude. */

#include "lib/text.h"

/* As in for-each-ref, a pattern is a glob or a leading folder; but '*' matches slashes too. */
bool ref_pattern_matches(const char *pattern, const char *name);
/* Whether @name matches one of @refs, unless that is empty, and none of @excludes. */
bool ref_patterns_choose(const struct string_list *refs, const struct string_list *excludes,
			 const char *name);

#endif
