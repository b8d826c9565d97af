#include "lib/dir_tree.h"

#include <stdlib.h>

#define MAX_NUMBER_DIGITS 9

bool dir_has(const char *dir, const char *name)
{
	struct path path;

	return !path_join(&path, dir, name, NULL) && path_exists(path.text);
}

bool path_is_real_directory(const char *path)
{
	struct stat info;

	return !lstat(path, &info) && S_ISDIR(info.st_mode);
}

int dir_add_entries(struct string_list *out, const char *dir, const char *folder,
		    name_filter *wanted, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path path;
	int rc = path_join(&path, dir, folder, err);

	if (!rc)
		rc = dir_list_optional(&names, path.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		rc = path_join(&path, folder, names.items[i], err);
		if (!rc && (!wanted || wanted(names.items[i])))
			rc = string_list_add(out, path.text, err);
	}
	string_list_release(&names);
	return rc;
}

int paths_add_descendants(struct string_list *paths, const char *dir, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < paths->count; i++) {
		struct path path;

		rc = path_join(&path, dir, paths->items[i], err);
		if (!rc && path_is_real_directory(path.text))
			rc = dir_add_entries(paths, dir, paths->items[i], NULL, err);
	}
	return rc;
}

static bool is_number(const char *name)
{
	size_t digits = strspn(name, "0123456789");

	return !name[digits] && digits <= MAX_NUMBER_DIGITS && *name != '0';
}

static int compare_numbers(const void *first, const void *second)
{
	const char *a = *(char *const *)first, *b = *(char *const *)second;

	return strlen(a) != strlen(b) ? (strlen(a) > strlen(b)) - (strlen(a) < strlen(b)) :
					strcmp(a, b);
}

int dir_add_numbered(struct string_list *out, const char *dir, const char *folder,
		     struct vcs_error *err)
{
	size_t first = out->count;
	int rc = dir_add_entries(out, dir, folder, is_number, err);

	if (out->count > first)
		qsort(out->items + first, out->count - first, sizeof(*out->items), compare_numbers);
	return rc;
}

int dir_share_below(const char *dir, const struct sharing *sharing, name_filter *wanted,
		    struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list(&names, dir, err);

	if (!rc)
		rc = paths_add_descendants(&names, dir, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;

		if (wanted && !wanted(names.items[i]))
			continue;
		rc = path_join(&path, dir, names.items[i], err);
		if (!rc)
			rc = sharing_apply_path(sharing, path.text, err);
	}
	string_list_release(&names);
	return rc;
}
