#include "objects/repo/gc/site.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/newfile.h"

/* git leaves names that start with "tmp_" alone until they are two weeks old. */
#define SCRATCH_NAME "tmp_vcs_gc"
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

int gc_check_not_running(const char *common_dir, struct vcs_error *err)
{
	struct buffer owner = { 0 };
	struct path path;
	struct stat info;
	int rc = path_join(&path, common_dir, PID_FILE, err);

	if (rc || stat(path.text, &info) || difftime(time(NULL), info.st_mtime) > PID_FILE_SECONDS)
		return rc;
	rc = file_read(&owner, path.text, err);
	if (!rc && may_be_alive(buffer_span(&owner)))
		rc = error_set(err, VCS_ELOCKED,
			       "another gc is running; wait for it, or remove %s if none is",
			       path.text);
	buffer_release(&owner);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int move_out(const struct gc_site *site, const char *name, const char *suffix,
		    struct vcs_error *err)
{
	struct path from, to;
	int rc = path_format(&from, err, "%s/%s%s", site->scratch_pack_dir.text, name, suffix);

	if (!rc)
		rc = path_format(&to, err, "%s/%s%s", site->pack_dir.text, name, suffix);
	return rc ? rc : file_rename(from.text, to.text, err);
}

int gc_site_publish(const struct gc_site *site, const char *name, struct vcs_error *err)
{
	int rc = move_out(site, name, ".pack", err);

	if (!rc)
		rc = move_out(site, name, ".idx", err);
	return rc ? rc : dir_sync(site->pack_dir.text, err);
}

/* A run that stopped between its two renames has published a pack without the index. */
static int clear_scratch(const struct gc_site *site, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, site->scratch_pack_dir.text, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		char *name = names.items[i];
		struct path pack;

		if (!string_ends_with(name, ".idx"))
			continue;
		name[strlen(name) - strlen(".idx")] = '\0';
		rc = path_format(&pack, err, "%s/%s.pack", site->pack_dir.text, name);
		if (!rc && path_exists(pack.text))
			rc = move_out(site, name, ".idx", err);
	}
	string_list_release(&names);
	return rc ? rc : path_remove_tree(site->scratch.text, err);
}

int gc_site_replace(const struct gc_site *site, const char *path, struct span contents,
		    struct vcs_error *err)
{
	struct newfile file = { 0 };
	int rc = newfile_create(&file, site->scratch.text, "tmp_", 0666, err);

	if (!rc)
		rc = newfile_write(&file, contents.data, contents.size, err);
	if (!rc)
		rc = newfile_commit(&file, path, err);
	newfile_release(&file);
	return rc;
}

/* Written in place, since the objects may lie on another file system. git ignores it if cut off. */
static int announce(struct gc_site *site, struct vcs_error *err)
{
	const char *path = site->pid_file.text;
	struct path owner;
	int fd, rc = path_format(&owner, err, "%ld %s", (long)getpid(), host_name().text);

	if (rc)
		return rc;
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return error_from_errno(err, "cannot create %s", path);
	site->announced = true;
	rc = fd_write(fd, owner.text, strlen(owner.text), path, err);
	close(fd);
	return rc;
}

int gc_site_enter(struct gc_site *site, const struct vcs_repo *repo, struct vcs_error *err)
{
	int rc = path_join(&site->pid_file, repo->common_dir, PID_FILE, err);

	site->objects_dir = odb_store_path(repo->odb, 0);
	if (!rc)
		rc = path_join(&site->pack_dir, site->objects_dir, "pack", err);
	if (!rc)
		rc = path_join(&site->scratch, site->objects_dir, SCRATCH_NAME, err);
	if (!rc)
		rc = path_join(&site->scratch_pack_dir, site->scratch.text, "pack", err);
	if (!rc)
		rc = dir_lock_take(&site->lock, site->objects_dir, "another gc", err);
	if (!rc)
		rc = gc_check_not_running(repo->common_dir, err);
	if (!rc)
		rc = announce(site, err);
	if (!rc)
		rc = dir_create(site->pack_dir.text, err);
	if (!rc)
		rc = clear_scratch(site, err);
	return rc ? rc : dir_create(site->scratch.text, err);
}

void gc_site_leave(struct gc_site *site)
{
	if (site->announced) {
		clear_scratch(site, NULL);
		unlink(site->pid_file.text);
	}
	dir_lock_release(&site->lock);
	site->announced = false;
}
