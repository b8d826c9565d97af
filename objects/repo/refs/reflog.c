#include "objects/repo/refs/reflog.h"

#include <stdlib.h>

int reflog_list_add(struct reflog **out, struct reflog_list *list, const char *name,
		    struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(list->logs, list->capacity, list->count + 1, err);
	char *copy;

	if (rc)
		return rc;
	copy = strdup(name);
	if (!copy)
		return error_no_memory(err);
	*out = &list->logs[list->count++];
	**out = (struct reflog){ .name = copy };
	return 0;
}

static void entry_release(struct reflog_entry *entry)
{
	free(entry->who);
	free(entry->message);
}

int reflog_adopt(struct reflog *log, struct reflog_entry entry, struct vcs_error *err)
{
	int rc = entry.who ? ARRAY_RESERVE(log->entries, log->capacity, log->count + 1, err) :
			     error_no_memory(err);

	if (rc)
		entry_release(&entry);
	else
		log->entries[log->count++] = entry;
	return rc;
}

static int compare_logs(const void *a, const void *b)
{
	return strcmp(((const struct reflog *)a)->name, ((const struct reflog *)b)->name);
}

void reflog_list_sort(struct reflog_list *list)
{
	if (list->count)
		qsort(list->logs, list->count, sizeof(*list->logs), compare_logs);
}

void reflog_list_release(struct reflog_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		struct reflog *log = &list->logs[i];

		for (size_t n = 0; n < log->count; n++)
			entry_release(&log->entries[n]);
		free(log->entries);
		free(log->name);
	}
	free(list->logs);
	*list = (struct reflog_list){ 0 };
}
