#ifndef CLI_SUPPORT_SUGGEST_H
#define CLI_SUPPORT_SUGGEST_H

/* Guesses what a mistyped word was meant to be. */

#include "lib/cursor.h"

/* Set @typed and zero the rest. */
struct suggestion {
	const char *typed;
	struct span best;
	size_t distance;
	char text[96];
};

/* @candidate must outlive @guess. Of two that are equally near, the first wins. */
void suggestion_consider(struct suggestion *guess, struct span candidate);
/* "; did you mean 'PREFIXBEST'?", or "" if nothing came near. */
const char *suggestion_text(struct suggestion *guess, const char *prefix);

#endif
