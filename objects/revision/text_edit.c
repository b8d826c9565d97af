#include "objects/revision/text_edit.h"

#include <unistd.h>

#include "lib/newfile.h"
#include "lib/owner.h"
#include "lib/system/system.h"

#define CHUNK_SIZE (64 * KIB)

struct edit {
	struct path path; /* without symbolic links */
	int fd;
	struct stat before;
	struct newfile draft;
};

int text_edit_check(const char *path, struct vcs_error *err)
{
	struct stat status;

	if (stat(path, &status) || access(path, R_OK | W_OK))
		return error_from_errno(err, "cannot edit %s", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, VCS_EINVALID, "cannot edit %s, which is no regular file",
				 path);
	if (status.st_nlink > 1)
		return error_set(
			err, VCS_EINVALID,
			"%s has other hard links, which would keep the old text; leave out --in-place and redirect the output",
			path);
	return 0;
}

static int write_draft(void *draft, struct span chunk, struct vcs_error *err)
{
	return newfile_write(draft, chunk.data, chunk.size, err);
}

static int fill_draft(struct edit *edit, struct text_filter *filter, struct vcs_error *err)
{
	uint8_t chunk[CHUNK_SIZE];
	size_t got = sizeof(chunk);
	int rc = 0;

	filter->sink = write_draft;
	filter->context = &edit->draft;
	while (!rc && got == sizeof(chunk)) {
		rc = fd_read(&got, edit->fd, chunk, sizeof(chunk), edit->path.text, err);
		if (!rc && memchr(chunk, '\0', got))
			rc = error_set(
				err, VCS_EINVALID,
				"%s has a zero byte, so it is binary or UTF-16, and ids of another length would damage it; dump or save it as UTF-8 text, and rewrite that",
				edit->path.text);
		if (!rc)
			rc = text_filter_feed(filter, span_of(chunk, got), err);
	}
	return rc ? rc : text_filter_finish(filter, err);
}

static bool is_unchanged(const struct edit *edit)
{
	const struct stat *before = &edit->before;
	struct stat now;

	return !stat(edit->path.text, &now) && is_same_file(&now, before) &&
	       now.st_size == before->st_size && stat_same_mtime(&now, before);
}

static int publish(struct edit *edit, struct vcs_error *err)
{
	int rc = newfile_close(&edit->draft, err);

	if (!rc)
		rc = owner_imitate(edit->draft.path, edit->path.text, err);
	if (!rc && !is_unchanged(edit))
		rc = error_set(
			err, VCS_ECONFLICT,
			"%s was changed meanwhile, and is left as it is; stop what writes to it, and run this again",
			edit->path.text);
	return rc ? rc : newfile_commit(&edit->draft, edit->path.text, err);
}

int text_edit_file(struct text_filter *filter, const char *path, struct vcs_error *err)
{
	const uint64_t translated = filter->translated;
	struct edit edit = { .fd = -1 };
	struct path dir;
	uint64_t size;
	int rc = path_resolve(&edit.path, path, err);

	if (!rc)
		rc = path_parent(&dir, edit.path.text, err);
	if (!rc)
		rc = file_open(&edit.fd, &size, edit.path.text, err);
	if (!rc && fstat(edit.fd, &edit.before))
		rc = error_from_errno(err, "cannot read %s", path);
	/* A dump may hold secrets, so nobody else reads the draft. */
	if (!rc)
		rc = newfile_create(&edit.draft, dir.text, ".vcs-rewrite-", 0600, err);
	if (!rc)
		rc = fill_draft(&edit, filter, err);
	if (!rc && filter->translated != translated)
		rc = publish(&edit, err);
	filter->context = NULL;
	newfile_release(&edit.draft);
	if (edit.fd >= 0)
		close(edit.fd);
	return rc;
}
