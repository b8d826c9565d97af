#include "lib/hash/registry.h"

#include <pthread.h>
#include <stdatomic.h>

#include "lib/hash/registered.h" /* made from the list in meson.build */

#define DECLARE_ALGORITHM(name) extern const struct vcs_hash name##_algorithm;
EACH_ALGORITHM(DECLARE_ALGORITHM)

#define ADDRESS_OF_ALGORITHM(name) &name##_algorithm,
static const struct vcs_hash *const registry[] = { EACH_ALGORITHM(ADDRESS_OF_ALGORITHM) };

/* Only ever appended to, and counted afterwards, so readers need no lock. */
static const struct vcs_hash *added[64];
static atomic_size_t added_count;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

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
	const struct vcs_hash *algorithm;

	for (size_t i = 0; (algorithm = hash_at(i)); i++) {
		if (same_name(name, algorithm->name))
			return algorithm;
		for (size_t n = 0; n < ARRAY_SIZE(algorithm->aliases); n++)
			if (algorithm->aliases[n] && same_name(name, algorithm->aliases[n]))
				return algorithm;
	}
	return NULL;
}

const struct vcs_hash *hash_at(size_t index)
{
	if (index < ARRAY_SIZE(registry))
		return registry[index];
	index -= ARRAY_SIZE(registry);
	return index < atomic_load(&added_count) ? added[index] : NULL;
}

/* A name becomes a directory, a config value, part of a header's name and a word in a line. */
static bool is_safe_name(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");

	return name[0] >= 'a' && !name[length] && length <= HASH_MAX_NAME_LENGTH &&
	       name[length - 1] != '-';
}

static int check_name(const char *name, struct vcs_error *err)
{
	/* These have a meaning already in "REV^{NAME}". */
	static const char *const reserved[] = { "blob", "commit", "object", "tag", "tree" };

	if (!is_safe_name(name))
		return error_set(
			err, VCS_EINVALID,
			"'%s' cannot name a hash; use up to %d of a-z, 0-9 and inner '-', a letter first",
			name, HASH_MAX_NAME_LENGTH);
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (same_name(name, reserved[i]))
			return error_set(err, VCS_EINVALID,
					 "'%s' is reserved; give the hash another name", name);
	return 0;
}

int hash_register(const struct vcs_hash *algorithm, struct vcs_error *err)
{
	size_t count;
	int rc = check_name(algorithm->name, err);

	if (rc)
		return rc;
	pthread_mutex_lock(&adding);
	count = atomic_load(&added_count);
	if (hash_by_name(algorithm->name)) {
		rc = error_set(err, VCS_EEXISTS, "there is a hash named '%s' already",
			       algorithm->name);
	} else if (count == ARRAY_SIZE(added)) {
		rc = error_set(err, VCS_ELIMIT, "at most %zu hashes can be registered", count);
	} else {
		added[count] = algorithm;
		atomic_store(&added_count, count + 1);
	}
	pthread_mutex_unlock(&adding);
	return rc;
}

const struct vcs_hash *hash_sha1(void)
{
	return &sha1_algorithm;
}

const struct vcs_hash *hash_sha256(void)
{
	return &sha256_algorithm;
}
