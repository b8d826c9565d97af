#include "objects/repo/index/index.h"

#include <stdlib.h>

#define PATH_BLOCK_SIZE (64 * KIB)

void index_release(struct index *index)
{
	free(index->entries);
	free(index->resolved);
	free(index->trees);
	string_list_release(&index->path_blocks);
	*index = (struct index){ 0 };
}

static int compare_paths(struct span a, struct span b)
{
	size_t shared = MIN_OF(a.size, b.size);
	int order = shared ? memcmp(a.data, b.data, shared) : 0;

	return order ? order : (a.size > b.size) - (a.size < b.size);
}

int index_entry_compare(const struct index_entry *a, const struct index_entry *b)
{
	int order = compare_paths(a->path, b->path);

	return order ? order : a->stage - b->stage;
}

size_t index_position(const struct index *index, struct span path)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_paths(index->entries[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct index_entry *index_find(const struct index *index, struct span path)
{
	size_t at = index_position(index, path);

	if (at == index->count || !span_equal(index->entries[at].path, path))
		return NULL;
	return &index->entries[at];
}

bool index_has_directory(const struct index *index, struct span dir)
{
	size_t at = index_position(index, dir);

	return at < index->count && index->entries[at].path.size > dir.size &&
	       span_equal(span_of(index->entries[at].path.data, dir.size), dir);
}

int index_keep_path(struct span *out, struct index *index, struct span head, struct span tail,
		    struct vcs_error *err)
{
	size_t size = head.size + tail.size;

	if (size >= index->path_room_size) {
		size_t block_size = MAX_OF(size + 1, PATH_BLOCK_SIZE);
		char *block = malloc(block_size);
		int rc = string_list_adopt(&index->path_blocks, block, err);

		if (rc)
			return rc;
		index->path_room = (uint8_t *)block;
		index->path_room_size = block_size;
	}
	if (head.size)
		memcpy(index->path_room, head.data, head.size);
	if (tail.size)
		memcpy(index->path_room + head.size, tail.data, tail.size);
	index->path_room[size] = '\0';
	*out = span_of(index->path_room, size);
	index->path_room += size + 1;
	index->path_room_size -= size + 1;
	return 0;
}

static bool displaces(const struct index_entry *change, const struct index_entry *old)
{
	return span_equal(change->path, old->path) &&
	       (!change->stage || !old->stage || change->stage == old->stage);
}

int index_apply(struct index *index, const struct index_entry *changes, size_t count,
		struct vcs_error *err)
{
	size_t capacity = index->count + count, kept = 0, old = 0;
	struct index_entry *merged;

	if (!count)
		return 0;
	merged = array_new(capacity, sizeof(*merged));
	if (!merged)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		for (; old < index->count; old++) {
			if (displaces(&changes[i], &index->entries[old]))
				continue;
			if (index_entry_compare(&index->entries[old], &changes[i]) > 0)
				break;
			merged[kept++] = index->entries[old];
		}
		if (changes[i].mode)
			merged[kept++] = changes[i];
	}
	while (old < index->count)
		merged[kept++] = index->entries[old++];
	free(index->entries);
	index->entries = merged;
	index->count = kept;
	index->capacity = capacity;
	index->tree_count = 0;
	return 0;
}
