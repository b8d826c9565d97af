#include "objects/repo/gc_pid.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "lib/newfile.h"

#define PID_FILE "gc.pid"
/* After this long, git takes a gc.pid for stale. */
#define PID_FILE_SECONDS (12 * 60 * 60)

struct host_name {
	char text[256];
};

static struct host_name host_name(void)
{
	struct host_name name = { "" };

	return gethostname(name.text, sizeof(name.text) - 1) ? (struct host_name){ "unknown" } :
							       name;
}

/* @owner is "PID HOST". Nothing can be told of a process on another host. */
static bool may_be_alive(struct span owner)
{
	struct span host;
	uint64_t pid;

	if (!cursor_take_decimal(&pid, &owner) || !pid || pid > INT_MAX ||
	    !cursor_skip_prefix(&owner, " ") || !cursor_take_line(&host, &owner))
		return false;
	return !span_is(host, host_name().text) || !kill((pid_t)pid, 0) || errno == EPERM;
}

bool gc_may_be_running(const char *common_dir)
{
	struct path path;
	struct stat info;

	return !path_join(&path, common_dir, PID_FILE, NULL) && !stat(path.text, &info) &&
	       difftime(time(NULL), info.st_mtime) <= PID_FILE_SECONDS;
}

int gc_check_not_running(const char *common_dir, struct vcs_error *err)
{
	struct buffer owner = { 0 };
	struct path path;
	int rc = path_join(&path, common_dir, PID_FILE, err);

	if (rc || !gc_may_be_running(common_dir))
		return rc;
	rc = file_read(&owner, path.text, err);
	if (!rc && may_be_alive(buffer_span(&owner)))
		rc = error_set(err, VCS_ELOCKED,
			       "another gc is running; wait for it, or remove %s if none is",
			       path.text);
	buffer_release(&owner);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int gc_pid_take(const struct vcs_repo *repo, struct vcs_error *err)
{
	struct newfile file = { .sharing = &repo->sharing };
	struct path path, owner;
	int rc = path_join(&path, repo->common_dir, PID_FILE, err);

	if (!rc)
		rc = path_format(&owner, err, "%ld %s", (long)getpid(), host_name().text);
	if (!rc)
		rc = newfile_lock(&file, path.text, err);
	if (!rc)
		rc = gc_check_not_running(repo->common_dir, err);
	if (!rc)
		rc = newfile_write(&file, owner.text, strlen(owner.text), err);
	if (!rc)
		rc = newfile_commit(&file, NULL, err);
	newfile_release(&file);
	return rc;
}

void gc_pid_drop(const struct vcs_repo *repo)
{
	struct path path;

	if (!path_join(&path, repo->common_dir, PID_FILE, NULL))
		unlink(path.text);
}
