#include "cli/support/suggest.h"

#include <ctype.h>
#include <stdio.h>

#include "lib/compiler.h"

#define MAX_WORD 40

static bool same_letter(uint8_t a, uint8_t b)
{
	return tolower(a) == tolower(b);
}

/* Counts insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(struct span a, struct span b)
{
	size_t cost[MAX_WORD + 1][MAX_WORD + 1] = { { 0 } };

	for (size_t i = 0; i <= a.size; i++)
		cost[i][0] = i;
	for (size_t j = 0; j <= b.size; j++)
		cost[0][j] = j;
	for (size_t i = 1; i <= a.size; i++) {
		for (size_t j = 1; j <= b.size; j++) {
			size_t best =
				cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);

			best = MIN_OF(best, cost[i - 1][j] + 1);
			best = MIN_OF(best, cost[i][j - 1] + 1);
			if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
			    same_letter(a.data[i - 2], b.data[j - 1]))
				best = MIN_OF(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a.size][b.size];
}

void suggestion_consider(struct suggestion *guess, struct span candidate)
{
	struct span typed = span_of_string(guess->typed);
	bool abbreviates = typed.size >= 3 && span_starts_with(candidate, guess->typed);
	size_t distance;

	if (typed.size > MAX_WORD || candidate.size > MAX_WORD)
		return;
	distance = edit_distance(typed, candidate);
	if (!abbreviates && distance > (typed.size + 1) / 3)
		return;
	if (!guess->best.size || distance < guess->distance) {
		guess->best = candidate;
		guess->distance = distance;
	}
}

const char *suggestion_text(struct suggestion *guess, const char *prefix)
{
	if (guess->best.size)
		snprintf(guess->text, sizeof(guess->text), "; did you mean '%s%.*s'?", prefix,
			 SPAN_ARG(guess->best));
	return guess->text;
}
