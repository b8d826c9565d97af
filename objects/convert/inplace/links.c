#include "objects/convert/inplace/links.h"

#include <unistd.h>

#include "objects/repo/hashed_files.h"

int link_add(const char *dir, const char *target, struct vcs_error *err)
{
	struct buffer relative = { 0 };
	struct path folder, link;
	unsigned number = 0;
	int rc = path_join(&folder, dir, LINKS_DIR "/", err);

	if (rc)
		return rc;
	do
		rc = path_format(&link, err, "%s%u", folder.text, ++number);
	while (!rc && path_exists(link.text));
	/* It stays right when the work tree is moved or copied. */
	path_append_relative(&relative, target + 1, folder.text + 1);
	if (!rc)
		rc = buffer_check(&relative, err);
	if (!rc && symlink(buffer_string(&relative), link.text))
		rc = error_from_errno(
			err,
			"cannot link to the submodule %s (`git submodule absorbgitdirs` makes that needless)",
			target);
	buffer_release(&relative);
	return rc ? rc : dir_sync_parent(link.text, err);
}

static bool is_backed_up(const char *dir, const struct string_list *backups, const char *link)
{
	struct path path;

	for (size_t i = 0; i < backups->count; i++)
		if (path_format(&path, NULL, "%s/%s/%s", dir, backups->items[i], link) ||
		    path_exists(path.text))
			return true;
	return false;
}

void links_drop_unused(const char *dir)
{
	struct string_list links = { 0 }, backups = { 0 };
	struct path path;

	if (!dir_has(dir, LINKS_DIR) || dir_has(dir, JOURNAL_FILE) || dir_has(dir, WORK_DIR))
		return;
	if (!dir_add_entries(&backups, dir, BACKUPS_DIR, NULL, NULL) &&
	    !dir_add_entries(&links, dir, LINKS_DIR, NULL, NULL))
		for (size_t i = 0; i < links.count; i++)
			if (!is_backed_up(dir, &backups, links.items[i]) &&
			    !path_join(&path, dir, links.items[i], NULL))
				(void)unlink(path.text);
	if (!path_join(&path, dir, LINKS_DIR, NULL) && !rmdir(path.text) &&
	    !path_join(&path, dir, "vcs", NULL))
		(void)rmdir(path.text);
	string_list_release(&links);
	string_list_release(&backups);
}
