#include <stdlib.h>

#include "objects/convert/inplace/parts.h"
#include "objects/convert/inplace/settings.h"
#include "objects/convert/stragglers/find.h"

static int compare_numbers(const void *first, const void *second)
{
	const char *a = *(char *const *)first, *b = *(char *const *)second;

	return strlen(a) != strlen(b) ? (strlen(a) > strlen(b)) - (strlen(a) < strlen(b)) :
					strcmp(a, b);
}

/* @top is the repository that holds @shelf, and @member leads from it to ours. */
static int search_shelf(struct string_list *out, struct span top, const char *shelf,
			const char *member, const struct vcs_hash *hash, struct vcs_error *err)
{
	struct string_list numbers = { 0 };
	struct path dir, kept;
	int rc = path_format(&dir, err, "%.*s/%s", SPAN_ARG(top), shelf);

	if (!rc)
		rc = dir_list_optional(&numbers, dir.text, err);
	if (numbers.count)
		qsort(numbers.items, numbers.count, sizeof(*numbers.items), compare_numbers);
	for (size_t i = 0; !rc && i < numbers.count; i++) {
		const char *number = numbers.items[i];
		const struct vcs_hash *used;
		int fault;

		rc = path_format(&kept, err, "%s/%s%s", dir.text, number, member);
		if (rc || number[strspn(number, "0123456789")] || !path_is_directory(kept.text))
			continue;
		fault = settings_hash(&used, kept.text, NULL);
		if (fault == VCS_ENOMEM)
			rc = error_no_memory(err);
		else if (!fault && used == hash)
			rc = string_list_add(out, kept.text, err);
	}
	string_list_release(&numbers);
	return rc;
}

static int search_top(struct string_list *out, const char *common_dir, const char *member,
		      const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span top = span_of(common_dir, (size_t)(member - common_dir));
	int rc = search_shelf(out, top, BACKUPS_DIR, member, hash, err);

	return rc ? rc : search_shelf(out, top, DISCARDED_DIR, member, hash, err);
}

int list_formers(struct string_list *out, const char *common_dir, const struct vcs_hash *hash,
		 struct vcs_error *err)
{
	int rc = search_shelf(out, span_of_string(common_dir), STRAGGLERS_DIR, "", hash, err);

	/* A submodule's are kept in the superproject that it was converted with. */
	for (const char *at = common_dir; !rc && *at; at++)
		if (string_starts_with(at, "/modules/") || string_starts_with(at, "/worktrees/"))
			rc = search_top(out, common_dir, at, hash, err);
	return rc ? rc : search_top(out, common_dir, strchr(common_dir, '\0'), hash, err);
}
