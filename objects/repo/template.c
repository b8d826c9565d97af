#include "objects/repo/template.h"

#include <unistd.h>

#include "lib/newfile.h"

struct template_copy {
	const char *git_dir;
	const char *template;
	const struct sharing *sharing;
	struct string_list dirs; /* those met so far, relative to both */
};

static int copy_link(const char *to, const char *from, struct vcs_error *err)
{
	struct path target;
	ssize_t size = readlink(from, target.text, sizeof(target.text) - 1);

	if (size < 0)
		return error_from_errno(err, "cannot read the link %s", from);
	target.text[size] = '\0';
	return symlink(target.text, to) ? error_from_errno(err, "cannot create %s", to) : 0;
}

static int copy_file(const struct template_copy *copy, const char *to, const char *from,
		     mode_t mode, struct vcs_error *err)
{
	struct newfile file = { .sharing = copy->sharing };
	struct buffer text = { 0 };
	int rc = file_read(&text, from, err);

	if (!rc)
		rc = newfile_create(&file, copy->git_dir, "tmp_template_",
				    mode & 0111 ? 0777 : 0666, err);
	if (!rc)
		rc = newfile_write(&file, text.data, text.size, err);
	if (!rc)
		rc = newfile_commit(&file, to, err);
	newfile_release(&file);
	buffer_release(&text);
	return rc;
}

static int copy_entry(struct template_copy *copy, const char *name, struct vcs_error *err)
{
	struct path from, to;
	struct stat info;
	int rc = path_join(&from, copy->template, name, err);

	if (!rc)
		rc = path_join(&to, copy->git_dir, name, err);
	if (!rc && lstat(from.text, &info))
		rc = error_from_errno(err, "cannot examine %s", from.text);
	if (rc || (path_exists(to.text) && !(S_ISDIR(info.st_mode) && path_is_directory(to.text))))
		return rc;
	if (S_ISLNK(info.st_mode))
		return copy_link(to.text, from.text, err);
	if (S_ISREG(info.st_mode))
		return copy_file(copy, to.text, from.text, info.st_mode, err);
	if (!S_ISDIR(info.st_mode))
		return 0;
	rc = dir_create_shared(to.text, copy->sharing, err);
	return rc ? rc : string_list_add(&copy->dirs, name, err);
}

int template_copy(const char *git_dir, const char *template, const struct sharing *sharing,
		  struct vcs_error *err)
{
	struct template_copy copy = { git_dir, template, .sharing = sharing };
	struct string_list names = { 0 };
	struct path path;
	int rc = string_list_add(&copy.dirs, ".", err);

	for (size_t i = 0; !rc && i < copy.dirs.count; i++) {
		rc = path_join(&path, template, copy.dirs.items[i], err);
		if (!rc)
			rc = dir_list(&names, path.text, err);
		for (size_t n = 0; !rc && n < names.count; n++) {
			rc = path_join(&path, copy.dirs.items[i], names.items[n], err);
			if (!rc && names.items[n][0] != '.')
				rc = copy_entry(&copy, path.text, err);
		}
	}
	string_list_release(&names);
	string_list_release(&copy.dirs);
	return rc;
}
