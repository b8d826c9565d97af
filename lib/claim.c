#include "lib/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FNV_BASIS 2166136261U
#define FNV_PRIME 16777619U

struct claim_mark claim_mark(void)
{
	uint32_t digest = FNV_BASIS;
	struct claim_mark mark;
	char host[256] = "";

	if (gethostname(host, sizeof(host) - 1))
		*host = '\0';
	for (const char *at = host; *at; at++)
		digest = (digest ^ (uint8_t)*at) * FNV_PRIME;
	snprintf(mark.text, sizeof(mark.text), "vcs-%08" PRIx32, digest);
	return mark;
}

static bool is_named(int fd, const char *path)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !lstat(path, &named) && is_same_file(&opened, &named);
}

bool claim_take(int fd, const char *path)
{
	/* Where there are no such locks, nobody can take it for abandoned either. */
	if (flock(fd, LOCK_EX | LOCK_NB))
		return errno != EWOULDBLOCK;
	return is_named(fd, path);
}

bool claim_wait(int fd, const char *path)
{
	return flock(fd, LOCK_EX) || is_named(fd, path);
}

int claim_abandoned(const char *path)
{
	const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	/* NFS grants the exclusive lock only to a writer. */
	int fd = open(path, O_RDWR | flags);

	if (fd < 0 && errno == EACCES)
		fd = open(path, O_RDONLY | flags);
	if (fd < 0 || (!flock(fd, LOCK_EX | LOCK_NB) && is_named(fd, path)))
		return fd;
	close(fd);
	return -1;
}

/* Where anyone can write, a stranger could swap parts of a tree for links while it is removed. */
static bool may_remove_tree(const char *dir, const struct stat *tree)
{
	struct stat parent;

	return tree->st_uid == geteuid() || (!stat(dir, &parent) && !(parent.st_mode & S_IWOTH));
}

/* Nobody makes the name again, so a shared lock will do, which a read-only file gets on NFS. */
static void clear_temporary(const char *dir, const char *path)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat info;

	if (fd < 0)
		return;
	if (!flock(fd, LOCK_SH | LOCK_NB) && !fstat(fd, &info)) {
		if (!S_ISDIR(info.st_mode))
			unlink(path);
		else if (may_remove_tree(dir, &info))
			path_remove_tree(path, NULL);
	}
	close(fd);
}

void claim_clear_dir(const char *dir)
{
	const struct claim_mark mark = claim_mark();
	struct string_list names = { 0 };
	int rc = dir_list(&names, dir, NULL);

	for (size_t i = 0; !rc && i < names.count; i++) {
		const char *name = names.items[i], *found = strstr(name, mark.text);
		struct path path;

		if (string_starts_with(name, "tmp") && found && found[strlen(mark.text)] == '-' &&
		    !path_join(&path, dir, name, NULL))
			clear_temporary(dir, path.text);
	}
	string_list_release(&names);
}
