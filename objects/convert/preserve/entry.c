#include "objects/convert/preserve/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/hash/hash.h"
#include "lib/system/system.h"

#define CHUNK_SIZE (256 * KIB)

int entry_find(struct file_entry *out, const char *dir, const char *name, struct vcs_error *err)
{
	struct path target;
	ssize_t size;
	int rc = path_join(&out->path, dir, name, err);

	if (rc)
		return rc;
	if (lstat(out->path.text, &out->info)) {
		out->info.st_mode = 0;
		return errno == ENOENT || errno == ENOTDIR ?
			       0 :
			       error_from_errno(err, "cannot read %s", out->path.text);
	}
	if (!S_ISLNK(out->info.st_mode))
		return 0;
	size = readlink(out->path.text, target.text, sizeof(target.text));
	if (size < 0)
		return error_from_errno(err, "cannot read %s", out->path.text);
	buffer_append(&out->text, target.text, (size_t)size);
	return buffer_check(&out->text, err);
}

int entry_load(struct file_entry *entry, struct vcs_error *err)
{
	entry->is_loaded = true;
	return file_read(&entry->text, entry->path.text, err);
}

/* Gives the contents of a regular file to @hash, or if that is NULL to @out. */
static int stream(const struct file_entry *entry, struct hash_state *hash, int out,
		  const char *out_name, struct vcs_error *err)
{
	const char *path = entry->path.text;
	size_t got = CHUNK_SIZE;
	uint8_t *chunk;
	struct stat opened;
	uint64_t size;
	int fd, rc = file_open(&fd, &size, path, err);

	if (rc)
		return rc;
	chunk = malloc(CHUNK_SIZE);
	if (!chunk)
		rc = error_no_memory(err);
	/* The copy gets the owner of what was looked at, so it must be of that file. */
	else if (fstat(fd, &opened) || !is_same_file(&opened, &entry->info))
		rc = error_set(err, VCS_ECONFLICT, "%s was replaced just now; run this again",
			       path);
	while (!rc && got == CHUNK_SIZE) {
		rc = fd_read(&got, fd, chunk, CHUNK_SIZE, path, err);
		if (!rc && hash)
			hash_update(hash, chunk, got);
		else if (!rc)
			rc = fd_write(out, chunk, got, out_name, err);
	}
	free(chunk);
	close(fd);
	return rc;
}

/* We must be able to fill and to remove a directory, which git-annex's own modes forbid. */
static mode_t mode_for_copy(mode_t mode)
{
	return (mode & 07777) | (S_ISDIR(mode) ? S_IRWXU : 0);
}

int entry_digest(struct digest *out, const struct file_entry *entry, struct vcs_error *err)
{
	mode_t mode = entry->info.st_mode;
	struct hash_state hash;
	char head[16];
	int rc = 0;

	*out = (struct digest){ { 0 } };
	if (!mode)
		return 0;
	snprintf(head, sizeof(head), "%06o ",
		 (mode & S_IFMT) | (S_ISLNK(mode) ? 0 : mode_for_copy(mode) & 0777));
	hash_init(&hash, hash_sha256());
	hash_update(&hash, head, strlen(head));
	if (S_ISREG(mode) && !entry->is_loaded)
		rc = stream(entry, &hash, -1, NULL, err);
	else if (entry->text.size)
		hash_update(&hash, entry->text.data, entry->text.size);
	hash_final(out->bytes, &hash);
	return rc;
}

/* Only root can give a file away; for others, the group has to do. */
static int set_owner_and_mode(int fd, const char *path, const struct stat *model,
			      struct vcs_error *err)
{
	mode_t mode = mode_for_copy(model->st_mode);

	if (fchown(fd, model->st_uid, model->st_gid)) {
		if (fchown(fd, (uid_t)-1, model->st_gid) && errno != EPERM && errno != EINVAL)
			return error_from_errno(err, "cannot set the owner of %s", path);
		if (S_ISREG(model->st_mode))
			mode &= ~(mode_t)(S_ISUID | S_ISGID);
	}
	if (fchmod(fd, mode) && errno != EPERM)
		return error_from_errno(err, "cannot set the mode of %s", path);
	return 0;
}

static int make_file(const char *path, const struct file_entry *model, struct vcs_error *err)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, stat_mtime(&model->info) };
	int rc, fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_from_errno(err, "cannot create %s", path);
	rc = model->is_loaded ? fd_write(fd, model->text.data, model->text.size, path, err) :
				stream(model, NULL, fd, path, err);
	if (!rc)
		rc = set_owner_and_mode(fd, path, &model->info, err);
	if (!rc && (futimens(fd, times) || system_sync(fd)))
		rc = error_from_errno(err, "cannot write %s", path);
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write %s", path);
	return rc;
}

static int imitate_directory(const char *path, const struct file_entry *model,
			     struct vcs_error *err)
{
	int rc, fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = set_owner_and_mode(fd, path, &model->info, err);
	close(fd);
	return rc;
}

static int make_draft(const char *path, struct file_entry *model, struct vcs_error *err)
{
	const struct stat *info = &model->info;

	if (S_ISREG(info->st_mode))
		return make_file(path, model, err);
	if (S_ISDIR(info->st_mode) ? mkdir(path, 0700) : symlink(buffer_string(&model->text), path))
		return error_from_errno(err, "cannot create %s", path);
	if (S_ISDIR(info->st_mode))
		return imitate_directory(path, model, err);
	if (lchown(path, info->st_uid, info->st_gid) && errno != EPERM && errno != EINVAL)
		return error_from_errno(err, "cannot set the owner of %s", path);
	return 0;
}

int entry_write(const char *path, struct file_entry *model, struct vcs_error *err)
{
	bool is_directory = S_ISDIR(model->info.st_mode);
	struct path dir, draft;
	struct stat old;
	bool exists = !lstat(path, &old);
	int rc;

	if (exists && is_directory && S_ISDIR(old.st_mode))
		return imitate_directory(path, model, err);
	rc = path_parent(&dir, path, err);
	if (!rc)
		rc = path_join(&draft, dir.text, ENTRY_DRAFT, err);
	if (rc)
		return rc;
	remove(draft.text);
	rc = make_draft(draft.text, model, err);
	if (!rc && exists && is_directory != S_ISDIR(old.st_mode) && remove(path))
		rc = error_from_errno(err, "cannot replace %s", path);
	if (!rc)
		rc = file_rename(draft.text, path, err);
	if (rc)
		remove(draft.text);
	return rc;
}
