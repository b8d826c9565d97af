#include "objects/repo/refs/reftable/merge.h"

#include <stdlib.h>

static bool comes_before(const struct reftable_merge *merge, size_t a, size_t b)
{
	int order = reftable_key_compare(merge->scans[a].record.key, merge->scans[b].record.key);

	return order ? order < 0 : a > b;
}

static void sift_down(struct reftable_merge *merge, size_t slot)
{
	size_t *heap = merge->heap, moving = heap[slot];

	for (size_t child; (child = 2 * slot + 1) < merge->heap_size; slot = child) {
		if (child + 1 < merge->heap_size &&
		    comes_before(merge, heap[child + 1], heap[child]))
			child++;
		if (!comes_before(merge, heap[child], moving))
			break;
		heap[slot] = heap[child];
	}
	heap[slot] = moving;
}

static void show_top(struct reftable_merge *merge)
{
	merge->record = merge->heap_size ? &merge->scans[merge->heap[0]].record : NULL;
	merge->source = merge->heap_size ? &merge->tables[merge->heap[0]] : NULL;
}

/* Moves every table past the current key. */
static int pass_key(struct reftable_merge *merge, struct vcs_error *err)
{
	struct buffer *passed = &merge->passed_key;

	buffer_clear(passed);
	buffer_append_span(passed, merge->record->key);
	if (passed->failed)
		return error_no_memory(err);
	while (merge->record && !reftable_key_compare(merge->record->key, buffer_span(passed))) {
		struct reftable_scan *top = &merge->scans[merge->heap[0]];
		int rc = reftable_scan_next(top, err);

		if (rc)
			return rc;
		if (top->done)
			merge->heap[0] = merge->heap[--merge->heap_size];
		sift_down(merge, 0);
		show_top(merge);
	}
	return 0;
}

static int pass_deletions(struct reftable_merge *merge, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && !merge->keep_deletions && merge->record &&
	       merge->record->type == REFTABLE_DELETION)
		rc = pass_key(merge, err);
	return rc;
}

static int seek_all(struct reftable_merge *merge, enum reftable_section section, struct span key,
		    struct vcs_error *err)
{
	if (!merge->scans)
		merge->scans = array_new(merge->count, sizeof(*merge->scans));
	if (!merge->heap)
		merge->heap = array_new(merge->count, sizeof(*merge->heap));
	if (!merge->scans || !merge->heap)
		return error_no_memory(err);
	merge->heap_size = 0;
	for (size_t i = 0; i < merge->count; i++) {
		int rc = reftable_scan_seek(&merge->scans[i], &merge->tables[i], &merge->codec,
					    section, key, err);

		if (rc)
			return rc;
		if (!merge->scans[i].done)
			merge->heap[merge->heap_size++] = i;
	}
	for (size_t slot = merge->heap_size / 2; slot--;)
		sift_down(merge, slot);
	show_top(merge);
	return 0;
}

int reftable_merge_seek(struct reftable_merge *merge, enum reftable_section section,
			struct span key, struct vcs_error *err)
{
	int rc = seek_all(merge, section, key, err);

	return rc ? rc : pass_deletions(merge, err);
}

int reftable_merge_next(struct reftable_merge *merge, struct vcs_error *err)
{
	int rc = pass_key(merge, err);

	return rc ? rc : pass_deletions(merge, err);
}

void reftable_merge_release(struct reftable_merge *merge)
{
	for (size_t i = 0; merge->scans && i < merge->count; i++)
		reftable_scan_release(&merge->scans[i]);
	free(merge->scans);
	free(merge->heap);
	buffer_release(&merge->passed_key);
	codec_release(&merge->codec);
	*merge = (struct reftable_merge){ 0 };
}

int reftable_merge_find_ref(struct ref *out, struct reftable_merge *merge, const char *name,
			    struct vcs_error *err)
{
	int rc = seek_all(merge, REFTABLE_REFS, span_of_string(name), err);

	if (rc)
		return rc;
	if (!merge->record || !span_is(merge->record->key, name) ||
	    merge->record->type == REFTABLE_DELETION)
		return VCS_ENOTFOUND;
	rc = reftable_decode_ref(out, merge->record, merge->source->hash, err);
	return rc ? error_wrap(err, rc, "%s", merge->source->name) : 0;
}
