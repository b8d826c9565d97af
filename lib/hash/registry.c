#include "lib/hash/hash.h"
#include "lib/hash/registered.h" /* made from the list in meson.build */

#define DECLARE_ALGORITHM(name) extern const struct vcs_hash name##_algorithm;
EACH_ALGORITHM(DECLARE_ALGORITHM)

#define ADDRESS_OF_ALGORITHM(name) &name##_algorithm,
static const struct vcs_hash *const registry[] = { EACH_ALGORITHM(ADDRESS_OF_ALGORITHM) };

/* Takes the next character that is no separator, in lower case whatever the locale. */
static int take_significant(const char **text)
{
	int c;

	do {
		c = (unsigned char)*(*text)++;
	} while (c == '-' || c == '_' || c == '/');
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool same_name(const char *a, const char *b)
{
	for (;;) {
		int c = take_significant(&a);

		if (c != take_significant(&b))
			return false;
		if (!c)
			return true;
	}
}

const struct vcs_hash *hash_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(registry); i++) {
		const struct vcs_hash *algorithm = registry[i];

		if (same_name(name, algorithm->name) ||
		    (algorithm->alias && same_name(name, algorithm->alias)))
			return algorithm;
	}
	return NULL;
}

const struct vcs_hash *hash_at(size_t index)
{
	return index < ARRAY_SIZE(registry) ? registry[index] : NULL;
}

const struct vcs_hash *hash_sha1(void)
{
	return &sha1_algorithm;
}

const struct vcs_hash *hash_sha256(void)
{
	return &sha256_algorithm;
}
