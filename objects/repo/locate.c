#include "objects/repo/locate.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "objects/repo/config/config.h"
#include "objects/repo/refs/loose.h"

const char *path_within(const char *path, const char *dir)
{
	size_t size = strcmp(dir, "/") != 0 ? strlen(dir) : 0;

	if (strncmp(path, dir, size) != 0 || (path[size] && path[size] != '/'))
		return NULL;
	return path + size + (path[size] == '/');
}

/* Reads a file that holds @prefix and a path, which is relative to the file's directory. */
static int read_pointer(struct path *out, const char *file, const char *prefix,
			struct vcs_error *err)
{
	struct path dir, joined;
	char text[PATH_MAX];
	uint64_t file_size;
	size_t size;
	int fd, rc = file_open(&fd, &file_size, file, err);

	if (rc)
		return rc;
	rc = fd_read(&size, fd, text, sizeof(text) - 1, file, err);
	close(fd);
	while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
		size--;
	text[size] = '\0';
	if (!rc && (file_size >= sizeof(text) || size <= strlen(prefix) ||
		    !string_starts_with(text, prefix)))
		rc = error_set(err, VCS_ECORRUPT, "%s: expected the line \"%sPATH\"", file, prefix);
	if (!rc)
		rc = path_parent(&dir, file, err);
	if (!rc)
		rc = path_join(&joined, dir.text, text + strlen(prefix), err);
	if (!rc && path_resolve(out, joined.text, NULL))
		rc = error_set(
			err, VCS_ECORRUPT,
			"%s points to %s, which is not there; if it has moved, mend the file", file,
			joined.text);
	return rc;
}

static int find_common_dir(struct repo_location *at, const char *override, struct vcs_error *err)
{
	struct path file;
	int rc;

	if (override)
		return path_resolve(&at->common_dir, override, err);
	rc = path_join(&file, at->git_dir.text, "commondir", err);
	if (!rc)
		rc = read_pointer(&at->common_dir, file.text, "", err);
	if (rc != VCS_ENOTFOUND)
		return rc;
	return path_format(&at->common_dir, err, "%s", at->git_dir.text);
}

static int require_directory(const struct repo_location *at, const char *name,
			     struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, at->common_dir.text, name, err);

	if (!rc && !path_is_directory(path.text))
		rc = error_set(err, VCS_ENOTFOUND,
			       "%s is not a git repository: the directory %s is missing",
			       at->git_dir.text, path.text);
	return rc;
}

/* VCS_ENOTFOUND unless @at->git_dir is one. @common_dir, if given, overrides its own. */
static int try_git_dir(struct repo_location *at, const char *common_dir, struct vcs_error *err)
{
	struct path head;
	int rc = path_join(&head, at->git_dir.text, "HEAD", err);

	if (!rc && !loose_ref_is_head(head.text))
		rc = error_set(err, VCS_ENOTFOUND,
			       "%s is not a git repository: it has no readable, valid HEAD",
			       at->git_dir.text);
	if (!rc)
		rc = find_common_dir(at, common_dir, err);
	if (!rc && !(at->current_dir.text[0] && getenv("GIT_OBJECT_DIRECTORY")))
		rc = require_directory(at, "objects", err);
	return rc ? rc : require_directory(at, "refs", err);
}

/* A ".git" file that leads nowhere is damage, and no reason to look further. */
static int try_git_file(struct repo_location *at, const char *path, const char *common_dir,
			struct vcs_error *err)
{
	int rc = read_pointer(&at->git_dir, path, "gitdir: ", err);

	if (!rc)
		rc = path_resolve(&at->git_file, path, err);
	if (!rc)
		rc = try_git_dir(at, common_dir, err);
	if (rc != VCS_ENOTFOUND)
		return rc;
	if (err)
		err->code = VCS_ECORRUPT;
	return error_wrap(err, VCS_ECORRUPT, "%s", path);
}

/* @path is a git directory, or a file that points to one. */
static int try_path(struct repo_location *at, const char *path, const char *common_dir,
		    struct vcs_error *err)
{
	struct stat info;
	int rc;

	if (stat(path, &info))
		return error_from_errno(err, "cannot open the repository %s", path);
	if (!S_ISDIR(info.st_mode))
		return try_git_file(at, path, common_dir, err);
	rc = path_resolve(&at->git_dir, path, err);
	return rc ? rc : try_git_dir(at, common_dir, err);
}

static void clear_location(struct repo_location *at)
{
	at->git_file.text[0] = at->work_tree.text[0] = at->current_dir.text[0] = '\0';
	at->named_by_environment = at->found_bare = false;
}

/* The directory that holds a ".git", be that a file or a directory, is its work tree. */
static int imply_work_tree(struct repo_location *at, const char *path, struct vcs_error *err)
{
	struct path parent;
	int rc;

	if (strcmp(path, ".git") != 0 && !string_ends_with(path, "/.git"))
		path = at->git_file.text[0] ? at->git_file.text : at->git_dir.text;
	if (!string_ends_with(path, "/.git") && strcmp(path, ".git") != 0)
		return 0;
	rc = path_parent(&parent, path, err);
	return rc ? rc : path_resolve(&at->work_tree, parent.text, err);
}

int repo_locate_at(struct repo_location *out, const char *path, struct vcs_error *err)
{
	/* In the order of `git clone`. */
	static const char *const suffixes[] = { "/.git", "", ".git/.git", ".git" };
	struct path candidate;
	int size = (int)strnlen(path, PATH_MAX);
	bool explained = false;

	clear_location(out);
	while (size > 1 && path[size - 1] == '/')
		size--;
	for (size_t i = 0; size && i < ARRAY_SIZE(suffixes); i++) {
		int rc = path_format(&candidate, err, "%.*s%s", size, path, suffixes[i]);
		struct vcs_error cause;

		if (rc)
			return rc;
		rc = try_path(out, candidate.text, NULL, &cause);
		if (!rc)
			return imply_work_tree(out, candidate.text, err);
		if (rc != VCS_ENOTFOUND)
			return error_set(err, rc, "%s", cause.message);
		/* The first candidate that exists is the one that the user meant. */
		if (!explained && path_exists(candidate.text)) {
			error_write(err, rc, "%s", cause.message);
			explained = true;
		}
	}
	if (!explained)
		error_write(err, VCS_ENOTFOUND, "%s is not a git repository: there is no such path",
			    path);
	return VCS_ENOTFOUND;
}

/* The length of the deepest GIT_CEILING_DIRECTORIES entry above @dir, or 0. */
static size_t find_ceiling(const char *dir)
{
	const char *list = getenv("GIT_CEILING_DIRECTORIES");
	bool resolve = true;
	size_t deepest = 0;

	while (list) {
		size_t size = strcspn(list, ":");
		struct path entry, real;
		const char *below;

		/* An empty entry says that the rest hold no links, which may be slow to check. */
		resolve &= size != 0;
		if (*list == '/' && !path_format(&entry, NULL, "%.*s", (int)size, list) &&
		    !(resolve && path_resolve(&real, entry.text, NULL))) {
			if (size > 1 && entry.text[size - 1] == '/')
				entry.text[size - 1] = '\0';
			below = path_within(dir, resolve ? real.text : entry.text);
			if (below && *below)
				deepest = MAX_OF(deepest, strlen(resolve ? real.text : entry.text));
		}
		list = list[size] ? list + size + 1 : NULL;
	}
	return deepest;
}

static bool on_same_file_system(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev;
}

/* @dir, a real path, may hold a ".git" or be a git directory itself. */
static int try_directory(struct repo_location *at, const char *dir, const char *common_dir,
			 struct vcs_error *err)
{
	struct path dot_git;
	int rc = path_join(&dot_git, dir, ".git", err);

	if (!rc)
		rc = try_path(at, dot_git.text, common_dir, err);
	if (!rc)
		return path_format(&at->work_tree, err, "%s", dir);
	if (rc != VCS_ENOTFOUND)
		return rc;
	rc = path_format(&at->git_dir, err, "%s", dir);
	if (!rc)
		rc = try_git_dir(at, common_dir, err);
	at->found_bare = !rc;
	return rc;
}

static int search_upward(struct repo_location *at, const char *common_dir, struct vcs_error *err)
{
	const char *start = at->current_dir.text;
	struct path dir = at->current_dir, parent;
	size_t ceiling = find_ceiling(start);
	bool across = false;
	int rc = config_env_bool(&across, "GIT_DISCOVERY_ACROSS_FILESYSTEM", err);

	while (!rc) {
		rc = try_directory(at, dir.text, common_dir, err);
		if (rc != VCS_ENOTFOUND)
			break;
		rc = path_parent(&parent, dir.text, err);
		if (!rc && (!strcmp(dir.text, "/") || strlen(parent.text) <= ceiling))
			return error_set(err, VCS_ENOTFOUND,
					 "not a git repository, nor inside one: %s", start);
		if (!rc && !across && !on_same_file_system(dir.text, parent.text))
			return error_set(
				err, VCS_ENOTFOUND,
				"not a git repository, nor inside one up to the mount "
				"point %s; GIT_DISCOVERY_ACROSS_FILESYSTEM=1 looks further",
				dir.text);
		dir = parent;
	}
	return rc;
}

int repo_locate_around(struct repo_location *out, struct vcs_error *err)
{
	const char *git_dir = getenv("GIT_DIR"), *common_dir = getenv("GIT_COMMON_DIR");
	bool implicit_work_tree = true;
	int rc;

	clear_location(out);
	if (!getcwd(out->current_dir.text, sizeof(out->current_dir.text)))
		return error_from_errno(err, "cannot find the current directory");
	if (!git_dir)
		return search_upward(out, common_dir, err);
	out->named_by_environment = true;
	rc = try_path(out, git_dir, common_dir, err);
	if (rc)
		return error_wrap(err, rc, "GIT_DIR");
	/* git sets this for the hooks and aliases that it runs without a work tree. */
	rc = config_env_bool(&implicit_work_tree, "GIT_IMPLICIT_WORK_TREE", err);
	if (implicit_work_tree)
		out->work_tree = out->current_dir;
	return rc;
}
