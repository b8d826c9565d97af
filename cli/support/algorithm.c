#include "cli/support/algorithm.h"

#include <ctype.h>

#include "cli/support/suggest.h"

/* Below this a collision is within reach of a large computing budget. */
#define SECURE_BITS 112
#define MIN_ABBREVIATION 3

/* A name in lower case, without the punctuation that hash_by_name() ignores. */
struct bare_name {
	char text[40];
	char digits[40];
};

enum likeness {
	UNLIKE,
	ONE_SLIP,
	ABBREVIATED,
};

bool algorithm_is_secure(const struct vcs_hash *hash)
{
	return hash->collision_bits >= SECURE_BITS;
}

static struct bare_name bare_name_of(const char *name)
{
	struct bare_name bare = { 0 };
	size_t size = 0, digits = 0;

	for (; *name && size < sizeof(bare.text) - 1; name++) {
		if (!strchr("-_/", *name))
			bare.text[size++] = (char)tolower((unsigned char)*name);
		if (isdigit((unsigned char)*name))
			bare.digits[digits++] = *name;
	}
	return bare;
}

static enum likeness compare_name(const struct bare_name *typed, const char *name, bool secure)
{
	struct bare_name bare = bare_name_of(name);
	struct span candidate = span_of_string(bare.text);
	struct suggestion guess = { .typed = typed->text };

	/* Another number is another algorithm: "sha2" is no slip for "sha1", but "sah1" is. */
	if (!secure && strcmp(typed->digits, bare.digits) != 0)
		return UNLIKE;
	if (strlen(typed->text) >= MIN_ABBREVIATION && span_starts_with(candidate, typed->text))
		return ABBREVIATED;
	/* Two slips are enough to turn "shake256" into "sha256", or "sha1dc" into "sha1". */
	suggestion_consider(&guess, candidate);
	return guess.best.size && guess.distance <= 1 ? ONE_SLIP : UNLIKE;
}

static enum likeness compare_names(const struct bare_name *typed, const struct vcs_hash *hash)
{
	bool secure = algorithm_is_secure(hash);
	enum likeness best = compare_name(typed, hash->name, secure);

	for (size_t i = 0; !best && i < ARRAY_SIZE(hash->aliases) && hash->aliases[i]; i++)
		best = compare_name(typed, hash->aliases[i], secure);
	return best;
}

struct candidate_hash {
	const struct vcs_hash *hash;
	enum likeness likeness;
};

static bool is_better(struct candidate_hash a, struct candidate_hash b)
{
	if (algorithm_is_secure(a.hash) != algorithm_is_secure(b.hash))
		return algorithm_is_secure(a.hash);
	if (a.likeness != b.likeness)
		return a.likeness > b.likeness;
	/* A family's name stands for its usual member, which the registry lists first. */
	return a.likeness == ONE_SLIP && a.hash->preimage_bits > b.hash->preimage_bits;
}

const struct vcs_hash *algorithm_guess(const char *typed, unsigned needed_flags)
{
	struct bare_name bare = bare_name_of(typed);
	struct candidate_hash best = { 0 }, next;

	for (size_t i = 0; (next.hash = hash_at(i)); i++) {
		next.likeness = compare_names(&bare, next.hash);
		if (next.likeness && (!best.hash || is_better(next, best)))
			best = next;
	}
	/* If the best will not do, the next best may be weaker. */
	return best.hash && (best.hash->flags & needed_flags) == needed_flags ? best.hash : NULL;
}
