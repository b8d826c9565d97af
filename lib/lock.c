#include "lib/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"

#define PAUSE_MS 5

/* The files that belong to the lock on one target. */
struct lock_paths {
	struct path lock;
	struct path draft;
	struct path seed; /* becomes the lock once it is marked and claimed */
};

int lock_draft_path(struct path *out, const char *target, struct vcs_error *err)
{
	return path_format(out, err, "%s" LOCK_SUFFIX LOCK_SUFFIX, target);
}

static int find_paths(struct lock_paths *out, const char *target, const char *suffix,
		      struct vcs_error *err)
{
	int rc = path_format(&out->lock, err, "%s%s", target, suffix);

	if (!rc)
		rc = lock_draft_path(&out->draft, target, err);
	return rc ? rc : path_format(&out->seed, err, "%s.%s%s", target, claim_mark().text, suffix);
}

static bool is_marked(int fd)
{
	const struct claim_mark mark = claim_mark();
	char text[sizeof(mark.text)];

	return read(fd, text, sizeof(text)) == sizeof(text) - 1 &&
	       !memcmp(text, mark.text, sizeof(text) - 1);
}

/* Whether there was something to clear. */
static bool clear_abandoned(const struct lock_paths *paths)
{
	int seed = claim_abandoned(paths->seed.text), lock;
	bool cleared = seed >= 0 && !unlink(paths->seed.text);

	if (seed >= 0)
		close(seed);
	lock = claim_abandoned(paths->lock.text);
	if (lock < 0)
		return cleared;
	if (is_marked(lock)) {
		unlink(paths->draft.text);
		cleared |= !unlink(paths->lock.text);
	}
	close(lock);
	return cleared;
}

static void clear_named(const char *dir, const char *name, const char *suffix)
{
	struct lock_paths paths;
	struct path target;

	if (!path_join(&target, dir, name, NULL) && !find_paths(&paths, target.text, suffix, NULL))
		clear_abandoned(&paths);
}

void lock_clear_abandoned(const char *dir, const char *name)
{
	clear_named(dir, name, LOCK_SUFFIX);
}

void lock_clear_abandoned_in(const char *dir, const char *suffix)
{
	const struct claim_mark mark = claim_mark();
	struct string_list names = { 0 };
	int rc = dir_list(&names, dir, NULL);

	for (size_t i = 0; !rc && i < names.count; i++) {
		char *name = names.items[i];

		if (!string_ends_with(name, suffix))
			continue;
		name[strlen(name) - strlen(suffix)] = '\0';
		if (string_ends_with(name, mark.text) && strchr(name, '.'))
			*strrchr(name, '.') = '\0';
		clear_named(dir, name, suffix);
	}
	string_list_release(&names);
}

static int refuse_held(const char *lock, struct vcs_error *err)
{
	return error_set(err, VCS_ELOCKED,
			 "%s exists: another process is at work here; if none is, remove the file",
			 lock);
}

static int explain_failure(const char *lock, struct vcs_error *err)
{
	return errno == EEXIST ? refuse_held(lock, err) :
				 error_from_errno(err, "cannot create %s", lock);
}

/* Makes @path, claimed and marked, on the way to @lock. */
static int create_marked(int *fd, const struct locks *locks, const char *path, const char *lock,
			 struct vcs_error *err)
{
	const struct claim_mark mark = claim_mark();
	int rc;

	*fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (*fd < 0)
		return explain_failure(lock, err);
	/* Others look at a lock under a claim of their own, but remove only what is marked. */
	if (!(path == lock ? claim_wait(*fd, path) : claim_take(*fd, path))) {
		close(*fd);
		return refuse_held(lock, err);
	}
	rc = sharing_apply(locks->sharing, *fd, path, err);
	if (!rc)
		rc = fd_write(*fd, mark.text, strlen(mark.text), lock, err);
	if (rc) {
		unlink(path);
		close(*fd);
	}
	return rc;
}

static int create_from_seed(int *fd, const struct locks *locks, const struct lock_paths *paths,
			    struct vcs_error *err)
{
	int rc = create_marked(fd, locks, paths->seed.text, paths->lock.text, err);

	if (rc)
		return rc;
	if (link(paths->seed.text, paths->lock.text))
		rc = explain_failure(paths->lock.text, err);
	unlink(paths->seed.text);
	if (rc)
		close(*fd);
	return rc;
}

static int try_lock(struct locks *locks, const struct lock_paths *paths, struct vcs_error *err)
{
	const char *lock = paths->lock.text;
	struct numbers *claims = &locks->claims;
	int fd, rc;

	if (path_exists(lock))
		return refuse_held(lock, err);
	if (locks->held.count && !link(locks->held.items[locks->held.count - 1], lock))
		return 0;
	rc = ARRAY_RESERVE(claims->items, claims->capacity, claims->count + 1, err);
	if (rc)
		return rc;
	rc = create_from_seed(&fd, locks, paths, err);
	/* Not every file system has links; any other cause shows again. */
	if (rc && rc != VCS_ELOCKED)
		rc = create_marked(&fd, locks, lock, lock, err);
	if (!rc)
		claims->items[claims->count++] = (uint32_t)fd;
	return rc;
}

int locks_take(struct locks *locks, const char *target, struct vcs_error *err)
{
	struct lock_paths paths;
	int rc = find_paths(&paths, target, locks->suffix ? locks->suffix : LOCK_SUFFIX, err);

	if (rc)
		return rc;
	for (unsigned waited = 0;; waited += PAUSE_MS) {
		rc = try_lock(locks, &paths, err);
		if (rc == VCS_ELOCKED && clear_abandoned(&paths))
			rc = try_lock(locks, &paths, err);
		if (rc != VCS_ELOCKED || waited >= locks->wait_ms)
			break;
		nanosleep(&(struct timespec){ .tv_nsec = PAUSE_MS * 1000000L }, NULL);
	}
	if (rc)
		return rc;
	rc = string_list_add(&locks->held, paths.lock.text, err);
	if (rc)
		unlink(paths.lock.text);
	return rc;
}

void locks_release(struct locks *locks)
{
	for (size_t i = 0; i < locks->held.count; i++)
		unlink(locks->held.items[i]);
	for (size_t i = 0; i < locks->claims.count; i++)
		close((int)locks->claims.items[i]);
	string_list_release(&locks->held);
	free(locks->claims.items);
	locks->claims = (struct numbers){ 0 };
}

int dir_lock_take(struct dir_lock *lock, const char *dir, const char *rival, struct vcs_error *err)
{
	int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat opened, named;

	if (fd < 0)
		return error_from_errno(err, "cannot open %s", dir);
	/* Where the file system has no such locks, git's own must do. */
	if ((flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) || fstat(fd, &opened) ||
	    stat(dir, &named) || !is_same_file(&opened, &named)) {
		close(fd);
		return error_set(err, VCS_ELOCKED, "%s is at work in %s; wait for it to finish",
				 rival, dir);
	}
	*lock = (struct dir_lock){ true, fd };
	return 0;
}

void dir_lock_release(struct dir_lock *lock)
{
	if (lock->held)
		close(lock->fd);
	lock->held = false;
}
