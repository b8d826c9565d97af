#include "objects/repo/refs/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/newfile.h"

/* A second in all, which is how long git waits for packed-refs. */
#define ATTEMPTS 100
#define PAUSE_NANOSECONDS 10000000

void ref_locks_begin(struct ref_locks *locks, const char *common_dir)
{
	char host[256] = "";
	struct path refs;

	*locks = (struct ref_locks){ .guard_fd = -1 };
	if (gethostname(host, sizeof(host) - 1) || path_join(&refs, common_dir, "refs", NULL))
		return;
	snprintf(locks->mark, sizeof(locks->mark), "locked by vcs on %s", host);
	locks->guard_fd = open(refs.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (locks->guard_fd >= 0 && flock(locks->guard_fd, LOCK_EX)) {
		close(locks->guard_fd);
		locks->guard_fd = -1;
	}
}

int make_parents(const char *path, struct vcs_error *err)
{
	struct path dir;
	int rc = path_parent(&dir, path, err);

	if (rc || path_is_directory(dir.text))
		return rc;
	for (size_t end = 1; !rc && path[end]; end++) {
		if (path[end] != '/')
			continue;
		rc = path_format(&dir, err, "%.*s", (int)end, path);
		if (rc || path_is_directory(dir.text) || !mkdir(dir.text, 0777))
			continue;
		if (errno != EEXIST)
			rc = error_from_errno(err, "cannot create %s", dir.text);
		else if (!path_is_directory(dir.text))
			rc = error_set(err, VCS_ECONFLICT,
				       "%s and %s cannot both exist; delete or rename one",
				       dir.text, path);
	}
	return rc;
}

/* Sets errno if it fails. */
static bool create_lock(const struct ref_locks *locks, const char *lock)
{
	int fd;

	if (locks->guard_fd >= 0 && !symlink(locks->mark, lock))
		return true;
	/* Not every file system has links; any other cause shows again. */
	fd = open(lock, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool is_abandoned(const struct ref_locks *locks, const char *lock)
{
	char mark[sizeof(locks->mark)];
	ssize_t size = readlink(lock, mark, sizeof(mark));

	return locks->guard_fd >= 0 && size > 0 &&
	       span_is(span_of(mark, (size_t)size), locks->mark);
}

void ref_locks_clear_abandoned(const struct ref_locks *locks, const char *dir, const char *name)
{
	struct path lock, draft;

	if (path_format(&lock, NULL, "%s/%s.lock", dir, name) || !is_abandoned(locks, lock.text))
		return;
	if (!path_format(&draft, NULL, "%s.lock", lock.text))
		unlink(draft.text);
	unlink(lock.text);
}

static int acquire(const struct ref_locks *locks, const char *path, const char *lock,
		   struct vcs_error *err)
{
	for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
		int rc = make_parents(path, err);

		if (rc || create_lock(locks, lock))
			return rc;
		/* git may have pruned the empty directory just now. */
		if (errno != EEXIST && errno != ENOENT)
			return error_from_errno(err, "cannot create %s", lock);
		if (!is_abandoned(locks, lock) || unlink(lock))
			nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NANOSECONDS }, NULL);
	}
	return error_set(err, VCS_ELOCKED,
			 "%s exists: another process is at work here; if none is, remove the file",
			 lock);
}

int ref_locks_take(struct ref_locks *locks, const char *path, struct vcs_error *err)
{
	struct path lock;
	int rc = path_format(&lock, err, "%s.lock", path);

	if (!rc)
		rc = acquire(locks, path, lock.text, err);
	if (rc)
		return rc;
	rc = string_list_add(&locks->held, lock.text, err);
	if (rc)
		unlink(lock.text);
	return rc;
}

void ref_locks_drop(struct ref_locks *locks)
{
	for (size_t i = 0; i < locks->held.count; i++)
		unlink(locks->held.items[i]);
	string_list_release(&locks->held);
}

void ref_locks_end(struct ref_locks *locks)
{
	ref_locks_drop(locks);
	if (locks->guard_fd >= 0)
		close(locks->guard_fd);
	locks->guard_fd = -1;
}

/* The draft is "@path.lock.lock": git takes it for no ref, and only the lock's holder uses it. */
int locked_file_write(const char *path, struct span contents, struct vcs_error *err)
{
	struct newfile file = { 0 };
	struct path draft;
	struct stat old;
	int rc = path_format(&draft, err, "%s.lock.lock", path);

	if (rc)
		return rc;
	unlink(draft.text);
	draft.text[strlen(draft.text) - strlen(".lock")] = '\0';
	rc = newfile_lock(&file, draft.text, err);
	if (!rc && !stat(path, &old) && fchmod(file.fd, old.st_mode & 0666))
		rc = error_from_errno(err, "cannot set the permissions of %s", file.path);
	if (!rc)
		rc = newfile_write(&file, contents.data, contents.size, err);
	if (!rc)
		rc = newfile_commit(&file, path, err);
	newfile_release(&file);
	return rc;
}
