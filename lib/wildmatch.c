#include "lib/wildmatch.h"

#include "lib/ascii.h"
#include "lib/compiler.h"
#include "lib/cursor.h"

/* Where matching goes on once a wildcard has taken one more character or directory. */
struct retry {
	const char *pattern; /* NULL if there is no such wildcard */
	const char *text;
};

/*
 * Whatever an earlier wildcard could still take, a later one of its kind can take as well. So
 * only the last of each kind is ever retried, which bounds the time by the product of the lengths.
 */
struct matcher {
	const char *start;
	const char *pattern;
	const char *text;
	bool pathname;
	bool casefold;
	struct retry star;
	struct retry globstar;
};

/* Each class is a list of inclusive ranges. */
static const struct {
	const char *name;
	const char *ranges;
} classes[] = {
	{ "alnum", "09AZaz" },	 { "alpha", "AZaz" },
	{ "blank", "\t\t  " },	 { "cntrl", "\001\037\177\177" },
	{ "digit", "09" },	 { "graph", "!~" },
	{ "lower", "az" },	 { "print", " ~" },
	{ "punct", "!/:@[`{~" }, { "space", "\t\n\r\r  " },
	{ "upper", "AZ" },	 { "xdigit", "09AFaf" },
};

/* Tests one character against the members of a bracket expression. */
struct bracket {
	const char *at;
	int wanted;
	int other_case; /* the same as @wanted unless case is folded */
	int previous;	/* the member that a "-" would start a range from, or 0 */
	bool found;
};

static void test_range(struct bracket *set, int low, int high)
{
	set->found |= (set->wanted >= low && set->wanted <= high) ||
		      (set->other_case >= low && set->other_case <= high);
	set->previous = 0;
}

static bool test_class(struct bracket *set, struct span name)
{
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (!span_is(name, classes[i].name))
			continue;
		for (const char *range = classes[i].ranges; *range; range += 2)
			test_range(set, range[0], range[1]);
		return true;
	}
	return false;
}

/* Takes one character, which may be escaped; 0 at the end of the pattern. */
static int take_literal(const char **at)
{
	if (**at == '\\')
		(*at)++;
	return **at ? (uint8_t) * (*at)++ : 0;
}

/* False if the member is malformed. */
static bool take_member(struct bracket *set)
{
	const char *at = set->at;

	if (at[0] == '-' && set->previous && at[1] && at[1] != ']') {
		set->at++;
		test_range(set, set->previous, take_literal(&set->at));
		return true;
	}
	if (at[0] == '[' && at[1] == ':') {
		const char *end = strchr(at + 2, ']');

		if (end && end > at + 2 && end[-1] == ':') {
			set->at = end + 1;
			return test_class(set, span_of(at + 2, (size_t)(end - at) - 3));
		}
	}
	set->previous = take_literal(&set->at);
	set->found |= set->previous == set->wanted;
	return set->previous;
}

static bool take_bracket(struct matcher *m, int c)
{
	struct bracket set = { m->pattern + 1, c, m->casefold ? ascii_to_upper(c) : c, 0, false };
	bool negated = *set.at == '!' || *set.at == '^';

	set.at += negated;
	do {
		if (!take_member(&set))
			return false;
	} while (*set.at != ']');
	m->pattern = set.at + 1;
	return set.found != negated;
}

static bool take_character(struct matcher *m)
{
	int c = m->casefold ? ascii_to_lower((uint8_t)*m->text) : (uint8_t)*m->text;
	bool separator = m->pathname && c == '/';

	if (!c)
		return false;
	m->text++;
	if (*m->pattern == '[')
		return !separator && take_bracket(m, c);
	if (*m->pattern == '?') {
		m->pattern++;
		return !separator;
	}
	/* As in git, an escaped letter is not folded. */
	if (m->casefold && ascii_is_upper(*m->pattern))
		return ascii_to_lower(*m->pattern++) == c;
	if (take_literal(&m->pattern) != c)
		return false;
	if (separator)
		m->star.pattern = NULL;
	return true;
}

/* Lets the last wildcard that can do so take more of the text. */
static bool backtrack(struct matcher *m)
{
	struct retry *retry = &m->star;

	if (retry->pattern && *retry->text && !(m->pathname && *retry->text == '/')) {
		retry->text++;
	} else {
		const char *slash = m->globstar.pattern ? strchr(m->globstar.text, '/') : NULL;

		if (!slash)
			return false;
		m->star.pattern = NULL;
		retry = &m->globstar;
		retry->text = slash + 1;
	}
	m->pattern = retry->pattern;
	m->text = retry->text;
	return true;
}

static bool take_stars(struct matcher *m)
{
	size_t count = strspn(m->pattern, "*");
	const char *rest = m->pattern + count;
	bool deep = m->pathname && count > 1 && (m->pattern == m->start || m->pattern[-1] == '/');
	bool escaped = rest[0] == '\\' && rest[1] == '/';

	m->pattern = rest;
	if (!*rest && (deep || !m->pathname)) {
		m->text += strlen(m->text);
	} else if (deep && (*rest == '/' || escaped)) {
		m->pattern += 1 + escaped;
		m->globstar = (struct retry){ m->pattern, m->text };
		/* An escaped slash must be there, so at least one directory is taken. */
		return !escaped;
	} else {
		m->star = (struct retry){ rest, m->text };
	}
	return true;
}

bool wildmatch(const char *pattern, const char *text, unsigned flags)
{
	struct matcher m = {
		.start = pattern,
		.pattern = pattern,
		.text = text,
		.pathname = flags & WILDMATCH_PATHNAME,
		.casefold = flags & WILDMATCH_CASEFOLD,
	};

	while (*m.pattern || *m.text) {
		bool taken = *m.pattern == '*' ? take_stars(&m) : take_character(&m);

		if (!taken && !backtrack(&m))
			return false;
	}
	return true;
}
