/* Sorts ids a word at a time: by their first eight bytes, then each run of ties by the next. */

#include <stdlib.h>

#include "lib/buffer.h"
#include "lib/sort.h"
#include "objects/format/oid.h"

#define WORD_SIZE sizeof(uint64_t)
/* Up to here, comparing is cheaper than setting up a radix sort. */
#define INSERTION_LIMIT 32

static void sort_by_insertion(struct sort_item *items, size_t count, const struct oid_view *view)
{
	for (size_t i = 1; i < count; i++) {
		struct sort_item item = items[i];
		const struct vcs_oid *id = oid_view_at(view, item.value);
		size_t to = i;

		for (; to && oid_compare(oid_view_at(view, items[to - 1].value), id) > 0; to--)
			items[to] = items[to - 1];
		items[to] = item;
	}
}

/* The items agree on the bytes before @offset. It recurses once per word of an id at most. */
// NOLINTNEXTLINE(misc-no-recursion)
static int sort_from(struct sort_item *items, size_t count, const struct oid_view *view,
		     size_t offset, unsigned threads, struct vcs_error *err)
{
	int rc;

	if (count <= INSERTION_LIMIT) {
		sort_by_insertion(items, count, view);
		return 0;
	}
	for (size_t i = 0; i < count; i++)
		items[i].key = load_be64(oid_view_at(view, items[i].value)->bytes + offset);
	rc = sort_by_key(items, count, threads, err);

	offset += WORD_SIZE;
	for (size_t start = 0, end; !rc && offset < VCS_OID_MAX_SIZE && start < count;
	     start = end) {
		for (end = start + 1; end < count && items[end].key == items[start].key;)
			end++;
		if (end - start > 1)
			rc = sort_from(items + start, end - start, view, offset, 1, err);
	}
	return rc;
}

int oid_sort(uint32_t **order, const struct oid_view *view, unsigned threads, struct vcs_error *err)
{
	struct sort_item *items = array_new(view->count, sizeof(*items));
	int rc = items ? 0 : error_no_memory(err);

	*order = NULL;
	for (size_t i = 0; !rc && i < view->count; i++)
		items[i].value = (uint32_t)i;
	if (!rc)
		rc = sort_from(items, view->count, view, 0, threads, err);
	if (!rc) {
		*order = array_new(view->count, sizeof(**order));
		rc = *order ? 0 : error_no_memory(err);
	}
	for (size_t i = 0; !rc && i < view->count; i++)
		(*order)[i] = items[i].value;
	free(items);
	return rc;
}
