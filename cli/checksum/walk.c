#include "cli/checksum/walk.h"

#include <unistd.h>

#include "cli/support/message.h"
#include "lib/file.h"

struct file_walk {
	struct string_list dirs; /* grows while it is read */
	struct string_list files;
	/* In `vcs sum -r . >SUMS`, a line for SUMS could never match. */
	struct stat output;
	bool has_output;
	bool incomplete;
};

static void note_failure(struct file_walk *walk, const struct vcs_error *failure)
{
	message_error("%s", failure->message);
	walk->incomplete = true;
}

static int add_entry(struct file_walk *walk, const char *dir, const char *name,
		     struct vcs_error *err)
{
	const char *slash = dir[strlen(dir) - 1] == '/' ? "" : "/";
	struct vcs_error failure;
	struct path path;
	struct stat info;

	if (path_format(&path, &failure, "%s%s%s", dir, slash, name)) {
		note_failure(walk, &failure);
	} else if (lstat(path.text, &info)) {
		error_from_errno(&failure, "cannot open '%s'", path.text);
		note_failure(walk, &failure);
	} else if (S_ISDIR(info.st_mode)) {
		return string_list_add(&walk->dirs, path.text, err);
	} else if (S_ISREG(info.st_mode) &&
		   !(walk->has_output && is_same_file(&info, &walk->output))) {
		return string_list_add(&walk->files, path.text, err);
	}
	return 0;
}

static int add_entries(struct file_walk *walk, const char *dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct vcs_error failure;
	int rc = 0;

	if (dir_list(&names, dir, &failure))
		note_failure(walk, &failure);
	for (size_t i = 0; !rc && i < names.count; i++)
		rc = add_entry(walk, dir, names.items[i], err);
	string_list_release(&names);
	return rc;
}

int walk_add_files(struct string_list *out, bool *incomplete, const char *dir,
		   struct vcs_error *err)
{
	struct file_walk walk = { 0 };
	int rc = string_list_add(&walk.dirs, dir, err);

	walk.has_output = !fstat(STDOUT_FILENO, &walk.output);
	for (size_t i = 0; !rc && i < walk.dirs.count; i++)
		rc = add_entries(&walk, walk.dirs.items[i], err);
	string_list_sort(&walk.files);
	for (size_t i = 0; !rc && i < walk.files.count; i++)
		rc = string_list_add(out, walk.files.items[i], err);
	*incomplete |= walk.incomplete;
	string_list_release(&walk.dirs);
	string_list_release(&walk.files);
	return rc;
}
