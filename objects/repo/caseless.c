#include "objects/repo/caseless.h"

#include <stdlib.h>

#include "lib/ascii.h"

/* A slash sorts first, so that what a directory holds comes right after its name. */
static int rank(uint8_t byte)
{
	return byte == '/' ? -1 : ascii_to_lower(byte);
}

static int compare(struct span a, struct span b)
{
	for (size_t i = 0; i < MIN_OF(a.size, b.size); i++)
		if (a.data[i] != b.data[i] && rank(a.data[i]) != rank(b.data[i]))
			return rank(a.data[i]) - rank(b.data[i]);
	return (a.size > b.size) - (a.size < b.size);
}

static int compare_items(const void *a, const void *b)
{
	return compare(*(const struct span *)a, *(const struct span *)b);
}

int caseless_add(struct caseless_set *set, struct span path, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(set->paths, set->capacity, set->count + 1, err);

	if (!rc)
		set->paths[set->count++] = path;
	return rc;
}

void caseless_sort(struct caseless_set *set)
{
	if (set->count)
		qsort(set->paths, set->count, sizeof(*set->paths), compare_items);
}

void caseless_release(struct caseless_set *set)
{
	free(set->paths);
	*set = (struct caseless_set){ 0 };
}

/* The position of the first path that sorts after @path. */
static size_t position_after(const struct caseless_set *set, struct span path)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(set->paths[middle], path) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct span *caseless_find_twin(const struct caseless_set *set, struct span path)
{
	for (size_t at = position_after(set, path); at-- && !compare(set->paths[at], path);)
		if (!span_equal(set->paths[at], path))
			return &set->paths[at];
	return NULL;
}

const struct span *caseless_find_below(const struct caseless_set *set, struct span dir)
{
	size_t at = position_after(set, dir);
	const struct span *next = at < set->count ? &set->paths[at] : NULL;

	if (!next || next->size <= dir.size || next->data[dir.size] != '/')
		return NULL;
	return compare(span_of(next->data, dir.size), dir) ? NULL : next;
}

const struct span *caseless_find_clash(const struct caseless_set *set, struct span path)
{
	const struct span *found = caseless_find_twin(set, path);

	for (size_t size = 0; !found && size < path.size; size++)
		if (path.data[size] == '/')
			found = caseless_find_twin(set, span_of(path.data, size));
	if (found)
		return found;
	found = caseless_find_below(set, path);
	return found && !span_equal(span_of(found->data, path.size), path) ? found : NULL;
}
