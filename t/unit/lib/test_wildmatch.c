#include <string.h>

#include "lib/wildmatch.h"
#include "t/unit/lib/harness.h"

static void globs_fit_as_in_git(UNUSED void **state)
{
	/* One digit for each value of the flags: none, pathname, casefold, both. */
	static const char *const cases[][3] = {
		{ "a*c", "abbc", "1111" },	 { "a*c", "a/c", "1010" },
		{ "a?c", "a/c", "1010" },	 { "a[!b]c", "a/c", "1010" },
		{ "**/c", "c", "0101" },	 { "a/**/c", "a/x/y/c", "1111" },
		{ "a**c", "a/x/c", "1010" },	 { "a/**", "a", "0000" },
		{ "**/*b/c", "ab/b/c", "1111" }, { "A?", "ab", "0011" },
		{ "[A-C]", "b", "0011" },	 { "[[:upper:]]", "q", "0011" },
		{ "[]-]", "-", "1111" },	 { "[[:nope:]]", "n", "0000" },
		{ "[a", "a", "0000" },		 { "\\*", "*", "1111" },
		{ "a\\", "a\\", "0000" },	 { "", "", "1111" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		for (unsigned flags = 0; flags < 4; flags++)
			if (wildmatch(cases[i][0], cases[i][1], flags) !=
			    (cases[i][2][flags] == '1'))
				fail_msg("%s on %s with flags %u", cases[i][0], cases[i][1], flags);
}

static void many_stars_do_not_explode(UNUSED void **state)
{
	char text[4096] = { 0 };

	memset(text, 'a', sizeof(text) - 1);
	assert_false(wildmatch("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", text, WILDMATCH_PATHNAME));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(globs_fit_as_in_git),
		cmocka_unit_test(many_stars_do_not_explode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
