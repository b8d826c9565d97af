#include "lib/move.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/dir_tree.h"
#include "lib/newfile.h"
#include "lib/owner.h"
#include "lib/system/system.h"

typedef int entry_step(const char *from, const char *to, struct vcs_error *err);

static int take_entry(const char *from, const char *to, struct vcs_error *err)
{
	int rc;

	if (!path_is_real_directory(from))
		return file_rename(from, to, err);
	rc = dir_create_unsynced(to, NULL, err);
	return rc ? rc : owner_imitate(to, from, err);
}

static int remove_emptied(const char *from, const char *to, struct vcs_error *err)
{
	int rc;

	if (!path_is_real_directory(from))
		return 0;
	rc = dir_sync(to, err);
	if (!rc && rmdir(from))
		rc = error_from_errno(err, "cannot remove %s", from);
	return rc;
}

static int visit(entry_step *step, const char *from, const char *to, const char *name,
		 struct vcs_error *err)
{
	struct path source, target;
	int rc = path_join(&source, from, name, err);

	if (!rc)
		rc = path_join(&target, to, name, err);
	return rc ? rc : step(source.text, target.text, err);
}

int move_contents(const char *from, const char *to, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list(&names, from, err);

	if (!rc)
		rc = paths_add_descendants(&names, from, err);
	if (!rc)
		rc = take_entry(from, to, err);
	if (!rc)
		rc = dir_sync_parent(to, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		rc = visit(take_entry, from, to, names.items[i], err);
	for (size_t i = names.count; !rc && i--;)
		rc = visit(remove_emptied, from, to, names.items[i], err);
	string_list_release(&names);
	return rc ? rc : remove_emptied(from, to, err);
}

int move_path(const char *from, const char *to, const char *transit, struct vcs_error *err)
{
	bool begun = path_exists(transit), is_directory = path_is_real_directory(from);

	if (!begun && !rename(from, to))
		return 0;
	if (begun || (errno == EXDEV && is_directory)) {
		int rc = is_directory ? move_contents(from, transit, err) : 0;

		if (rc || !rename(transit, to))
			return rc;
		from = transit;
	}
	/* A git that was at work before the guard may have made the directory anew. */
	if (errno == ENOTEMPTY || errno == EEXIST)
		return move_contents(from, to, err);
	return error_from_errno(err, "cannot rename %s to %s", from, to);
}

static int move_by_copy(const char *from, const char *to, const char *prefix,
			const struct sharing *sharing, struct vcs_error *err)
{
	struct newfile copy = { .sharing = sharing };
	struct span contents = { 0 };
	struct path dir;
	int rc = path_parent(&dir, to, err);

	if (!rc)
		rc = file_map(&contents, from, err);
	if (!rc)
		rc = newfile_create(&copy, dir.text, prefix, 0444, err);
	if (!rc)
		rc = newfile_write(&copy, contents.data, contents.size, err);
	if (!rc)
		rc = newfile_commit(&copy, to, err);
	newfile_release(&copy);
	file_unmap(&contents);
	if (!rc && unlink(from))
		rc = error_from_errno(err, "cannot remove %s", from);
	return rc;
}

int move_file_synced(const char *from, const char *to, const char *prefix,
		     const struct sharing *sharing, struct vcs_error *err)
{
	uint64_t size;
	int fd, rc = file_open(&fd, &size, from, err);

	if (rc)
		return rc;
	rc = sharing_apply(sharing, fd, from, err);
	if (!rc && system_sync(fd))
		rc = error_from_errno(err, "cannot sync %s", from);
	close(fd);
	if (!rc)
		rc = sharing_check(sharing, err);
	if (rc)
		return rc;
	if (!rename(from, to))
		return dir_sync_parent(to, err);
	return errno == EXDEV ? move_by_copy(from, to, prefix, sharing, err) :
				error_from_errno(err, "cannot rename %s to %s", from, to);
}
