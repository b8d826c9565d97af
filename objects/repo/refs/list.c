#include <stdlib.h>

#include "objects/repo/refs/backend.h"

void ref_release(struct ref *ref)
{
	free(ref->name);
	free(ref->target);
	*ref = (struct ref){ 0 };
}

bool ref_has_value(const struct ref *ref, const char *target, const struct vcs_oid *id)
{
	if (ref->target || target)
		return ref->target && target && !strcmp(ref->target, target);
	return oid_equal(&ref->id, id);
}

int ref_list_adopt(struct ref_list *list, struct ref *ref, struct vcs_error *err)
{
	int rc = ref->name ? ARRAY_RESERVE(list->refs, list->capacity, list->count + 1, err) :
			     error_no_memory(err);

	if (rc) {
		ref_release(ref);
		return rc;
	}
	list->refs[list->count++] = *ref;
	*ref = (struct ref){ 0 };
	return 0;
}

int ref_list_add(struct ref_list *list, const struct ref *ref, struct vcs_error *err)
{
	struct ref copy = *ref;

	if (ref->target) {
		copy.target = strdup(ref->target);
		if (!copy.target)
			return error_no_memory(err);
	}
	copy.name = strdup(ref->name);
	return ref_list_adopt(list, &copy, err);
}

static int compare_name(const void *name, const void *ref)
{
	return strcmp(name, ((const struct ref *)ref)->name);
}

static int compare_refs(const void *a, const void *b)
{
	return compare_name(((const struct ref *)a)->name, b);
}

bool ref_list_is_sorted(const struct ref_list *list)
{
	for (size_t i = 1; i < list->count; i++)
		if (compare_refs(&list->refs[i - 1], &list->refs[i]) >= 0)
			return false;
	return true;
}

void ref_list_sort(struct ref_list *list)
{
	if (!ref_list_is_sorted(list))
		qsort(list->refs, list->count, sizeof(*list->refs), compare_refs);
}

struct ref *ref_list_find(const struct ref_list *list, const char *name)
{
	if (!list->count)
		return NULL;
	return bsearch(name, list->refs, list->count, sizeof(*list->refs), compare_name);
}

void ref_list_release(struct ref_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		ref_release(&list->refs[i]);
	free(list->refs);
	*list = (struct ref_list){ 0 };
}
