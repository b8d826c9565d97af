#ifndef OBJECTS_REPO_CASELESS_H
#define OBJECTS_REPO_CASELESS_H

/* Paths or ref names as core.ignoreCase sees them. As in git, only ASCII letters are folded. */

#include "lib/buffer.h"

/* Borrows its paths. Zero-initialise, add, and sort before a look-up. */
struct caseless_set {
	struct span *paths;
	size_t count;
	size_t capacity;
};

MUST_CHECK int caseless_add(struct caseless_set *set, struct span path, struct vcs_error *err);
void caseless_sort(struct caseless_set *set);
void caseless_release(struct caseless_set *set);

/* Each of these returns NULL if there is no such path. */

/* @path in another case. */
const struct span *caseless_find_twin(const struct caseless_set *set, struct span path);
/* A path within the directory @dir, in any case. @dir has no final slash. */
const struct span *caseless_find_below(const struct caseless_set *set, struct span dir);
/* What cannot exist beside a file at @path: its twin, or that of a directory, or the reverse. */
const struct span *caseless_find_clash(const struct caseless_set *set, struct span path);

#endif
