#include "objects/migrate/plan/modules_file.h"

#include <stdlib.h>

#include "objects/format/syntax/submodule_rules.h"
#include "objects/migrate/plan/planner.h"
#include "objects/repo/config/parse.h"

struct module_entry {
	char *path;
	char *url;
};

static int take_item(struct modules_file *file, struct oid_set *names,
		     const struct config_item *item, struct vcs_error *err)
{
	const char *dot = strrchr(item->key, '.');
	struct vcs_oid name;
	uint32_t number;
	bool is_url, added;
	char **field;
	int rc;

	if (item->kind != CONFIG_ITEM_ENTRY || !item->value ||
	    !string_starts_with(item->key, "submodule."))
		return 0;
	is_url = !strcmp(dot, ".url");
	if (is_url ? !submodule_url_is_safe(item->value) : strcmp(dot, ".path") != 0)
		return 0;
	name = text_key(span_of(item->key, (size_t)(dot - item->key)));
	rc = ARRAY_RESERVE(file->entries, file->capacity, file->count + 1, err);
	if (!rc)
		rc = oid_set_add(&number, &added, names, &name, err);
	if (rc)
		return rc;
	if (added)
		file->entries[file->count++] = (struct module_entry){ 0 };
	field = is_url ? &file->entries[number].url : &file->entries[number].path;
	free(*field);
	*field = strdup(item->value);
	return *field ? 0 : error_no_memory(err);
}

static const char *path_of(const struct module_entry *entry)
{
	return entry->path ? entry->path : "";
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(path_of(a), path_of(b));
}

int modules_file_parse(struct modules_file *out, struct span text, struct vcs_error *err)
{
	struct config_parser parser = { .origin = ".gitmodules", .text = text };
	struct oid_set names = { 0 };
	struct config_item item;
	int rc = 0;

	while (!rc && !(rc = config_parser_next(&item, &parser, err)) &&
	       item.kind != CONFIG_ITEM_END)
		rc = take_item(out, &names, &item, err);
	config_parser_release(&parser);
	oid_set_release(&names);
	if (out->count)
		qsort(out->entries, out->count, sizeof(*out->entries), compare_entries);
	return rc == VCS_EINVALID ? 0 : rc;
}

/* An entry whose path is @start and then the byte @next, or NULL. */
static const struct module_entry *find(const struct modules_file *file, const char *start,
				       char next)
{
	size_t size = strlen(start), low = 0, high = file->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const char *path = path_of(&file->entries[middle]);
		int order = strncmp(path, start, size);

		if (!order)
			order = (uint8_t)path[size] - next;
		if (!order)
			return &file->entries[middle];
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

const char *modules_file_url(const struct modules_file *file, const char *path)
{
	const struct module_entry *entry = find(file, path, '\0');

	return entry ? entry->url : NULL;
}

bool modules_file_has_below(const struct modules_file *file, const char *dir)
{
	return find(file, dir, '/');
}

void modules_file_release(struct modules_file *file)
{
	for (size_t i = 0; i < file->count; i++) {
		free(file->entries[i].path);
		free(file->entries[i].url);
	}
	free(file->entries);
	*file = (struct modules_file){ 0 };
}
