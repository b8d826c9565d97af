#ifndef LIB_WILDMATCH_H
#define LIB_WILDMATCH_H

#include <stdbool.h>

enum wildmatch_flag {
	/* No wildcard matches a slash, except a "**" that is a whole component. */
	WILDMATCH_PATHNAME = 1 << 0,
	WILDMATCH_CASEFOLD = 1 << 1, /* of ASCII letters */
};

/* Whether all of @text fits the glob @pattern, by git's rules. A malformed pattern fits nothing. */
bool wildmatch(const char *pattern, const char *text, unsigned flags);

#endif
