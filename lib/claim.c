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

	return !fstat(fd, &opened) && !lstat(path, &named) && opened.st_dev == named.st_dev &&
	       opened.st_ino == named.st_ino;
}

bool claim_take(int fd, const char *path)
{
	/* Where there are no such locks, nobody can take it for abandoned either. */
	if (flock(fd, LOCK_EX | LOCK_NB))
		return errno != EWOULDBLOCK;
	return is_named(fd, path);
}

void claim_clear(const char *path, const char *alias)
{
	/*
	 * An alias is a name that others reuse, so only one process at a time may remove it. NFS
	 * grants the exclusive lock only to a writer.
	 */
	int fd = open(path, (alias ? O_RDWR : O_RDONLY) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return;
	if (!flock(fd, (alias ? LOCK_EX : LOCK_SH) | LOCK_NB) && is_named(fd, path) &&
	    (!alias || !is_named(fd, alias) || !unlink(alias)))
		unlink(path);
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
			claim_clear(path.text, NULL);
	}
	string_list_release(&names);
}
