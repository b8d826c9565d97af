#include "objects/repo/refs/loose.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/ascii.h"
#include "lib/newfile.h"
#include "lib/system/system.h"
#include "objects/repo/other_hash.h"
#include "objects/repo/precompose.h"
#include "objects/repo/refs/name.h"

#define SYMREF_PREFIX "ref:"
/* git follows links to directories, and a cycle of them would give endless names. */
#define MAX_DIRECTORY_LINKS 1000

/* The start of a ref's file: FETCH_HEAD may be long, but only its first id counts. */
struct ref_file {
	char text[PATH_MAX];
	size_t size;
	bool is_link;
	bool is_directory;
};

/* A symbolic link to "refs/..." is the old form of a symbolic ref. */
static bool read_symref_link(struct ref_file *file, const char *path)
{
	const size_t prefix_size = strlen(SYMREF_PREFIX);
	char *target = file->text + prefix_size;
	ssize_t size = readlink(path, target, sizeof(file->text) - prefix_size);

	if (size < 0 || !span_starts_with(span_of(target, (size_t)size), "refs/"))
		return false;
	memcpy(file->text, SYMREF_PREFIX, prefix_size);
	file->size = prefix_size + (size_t)size;
	return true;
}

static int read_ref_file(struct ref_file *file, const char *path, struct vcs_error *err)
{
	const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
	int rc, fd = open(path, flags | O_NOFOLLOW);
	struct stat info;

	file->size = 0;
	file->is_directory = false;
	file->is_link = fd < 0 && system_refused_link(errno);
	if (file->is_link) {
		if (read_symref_link(file, path))
			return 0;
		fd = open(path, flags);
		if (fd < 0)
			return error_set(err, VCS_ECORRUPT,
					 "%s: the symbolic link leads to no readable ref", path);
	}
	if (fd < 0 && errno == ENAMETOOLONG)
		return error_set(err, VCS_ENOTFOUND, "%s: no file can have this name", path);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = fd_read(&file->size, fd, file->text, sizeof(file->text), path, err);
	file->is_directory = rc && !fstat(fd, &info) && S_ISDIR(info.st_mode);
	close(fd);
	return file->is_directory ? error_set(err, VCS_ENOTFOUND, "%s is a directory", path) : rc;
}

static bool take_target(struct span *in)
{
	if (!cursor_skip_prefix(in, SYMREF_PREFIX))
		return false;
	while (in->size && ascii_is_space(in->data[0]))
		cursor_skip(in, 1);
	while (in->size && ascii_is_space(in->data[in->size - 1]))
		in->size--;
	return true;
}

static int parse_ref_file(struct ref *out, const struct ref_file *file, const char *path,
			  const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span in = span_of(file->text, file->size);
	struct vcs_oid id;

	if (take_target(&in)) {
		if (file->size == sizeof(file->text) || !refname_is_valid(in))
			return error_set(err, VCS_ECORRUPT,
					 "%s: the symbolic ref's target is no valid ref name",
					 path);
		out->target = string_from_span(in);
		return out->target ? 0 : error_no_memory(err);
	}
	if (cursor_take_oid(&id, &in, hash) && (!in.size || ascii_is_space(in.data[0])) &&
	    !oid_is_zero(&id)) {
		out->id = id;
		return 0;
	}
	if (starts_with_other_id(span_of(file->text, file->size), hash))
		return error_set(err, VCS_ECORRUPT, "%s: the ref holds no %s id" OTHER_HASH_ADVICE,
				 path, hash->name);
	return error_set(err, VCS_ECORRUPT,
			 "%s: the ref holds no %s id; restore it from its reflog or "
			 "another clone, or move the file out of the repository",
			 path, hash->name);
}

int loose_ref_read(struct ref *out, const char *path, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct ref_file file;
	int rc = read_ref_file(&file, path, err);

	return rc ? rc : parse_ref_file(out, &file, path, hash, err);
}

bool loose_ref_is_head(const char *path)
{
	struct ref_file file;
	struct vcs_oid id;
	struct span in;

	if (read_ref_file(&file, path, NULL))
		return false;
	in = span_of(file.text, file.size);
	if (take_target(&in))
		return span_starts_with(in, "refs/");
	/* No format has shorter ids. */
	return cursor_take_oid(&id, &in, hash_sha1());
}

struct loose_ref_walk {
	const struct ref_listing *listing;
	struct ref_list *out;
	const char *root;
	bool shared; /* which kinds of ref count in @root */
	bool per_worktree;
	struct string_list pending; /* directories, relative to @root */
	size_t directory_links;
};

/* Files like .DS_Store, which other programs leave in any directory. */
static bool is_litter(const char *name, int rc)
{
	return rc == VCS_ECORRUPT && strrchr(name, '/')[1] == '.';
}

static int queue_directory(struct loose_ref_walk *walk, const char *name, bool is_link,
			   struct vcs_error *err)
{
	if (is_link && ++walk->directory_links > MAX_DIRECTORY_LINKS)
		return error_set(err, VCS_ELIMIT, "%s/refs: symbolic links in it form a loop",
				 walk->root);
	return string_list_add(&walk->pending, name, err);
}

/* Takes @name over. */
static int visit_entry(struct loose_ref_walk *walk, char *name, struct vcs_error *err)
{
	struct ref ref = { .name = name };
	struct vcs_error damage;
	struct ref_file file;
	struct path path;
	int rc = 0, fault = path_join(&path, walk->root, name, &damage);
	bool counts = refname_is_per_worktree(name) ? walk->per_worktree : walk->shared;

	file.is_directory = false;
	if (!fault)
		fault = read_ref_file(&file, path.text, &damage);
	if (!fault)
		fault = parse_ref_file(&ref, &file, path.text, walk->listing->repo->hash, &damage);
	if (!fault && !refname_is_valid(span_of_string(name)))
		fault = error_set(
			&damage, VCS_EINVALID,
			"%s: git allows no ref of this name; rename the file, or move it out of the repository",
			path.text);

	if (file.is_directory) {
		rc = queue_directory(walk, name, file.is_link, err);
	} else if (counts && fault != VCS_ENOTFOUND && !is_litter(name, fault)) {
		if (fault) {
			free(ref.target);
			ref = (struct ref){ .name = name };
			rc = ref_listing_report(walk->listing, name, &damage, err);
		}
		if (!rc)
			rc = ref_list_adopt(walk->out, &ref, err);
	}
	ref_release(&ref);
	return rc;
}

/* What vanishes meanwhile was deleted or packed, and packed refs are read afterwards. */
static int visit_directory(struct loose_ref_walk *walk, const char *dir, struct vcs_error *err)
{
	struct string_list entries = { 0 };
	struct vcs_error damage;
	struct path path;
	int rc = 0;

	if (path_join(&path, walk->root, dir, &damage) ||
	    dir_list_optional(&entries, path.text, &damage))
		rc = ref_listing_report(walk->listing, dir, &damage, err);
	if (!rc)
		rc = precompose_all(&entries, walk->listing->repo->config, err);
	for (size_t i = 0; !rc && i < entries.count; i++) {
		char *name;

		if (string_ends_with(entries.items[i], ".lock"))
			continue;
		name = string_format("%s/%s", dir, entries.items[i]);
		rc = name ? visit_entry(walk, name, err) : error_no_memory(err);
	}
	string_list_release(&entries);
	return rc;
}

static int walk_refs(struct loose_ref_walk *walk, const char *root, struct vcs_error *err)
{
	int rc = string_list_add(&walk->pending, "refs", err);

	walk->root = root;
	while (!rc && walk->pending.count) {
		char *dir = walk->pending.items[--walk->pending.count];

		rc = visit_directory(walk, dir, err);
		free(dir);
	}
	string_list_release(&walk->pending);
	return rc;
}

int loose_refs_list(struct ref_list *out, const struct ref_listing *listing, struct vcs_error *err)
{
	const struct vcs_repo *repo = listing->repo;
	bool linked = repo_is_linked_worktree(repo);
	struct loose_ref_walk shared = {
		.listing = listing, .out = out, .shared = true, .per_worktree = !linked
	};
	struct loose_ref_walk own = { .listing = listing, .out = out, .per_worktree = true };
	struct path dir;
	int rc = walk_refs(&shared, refs_common_dir(repo), err);

	if (rc || !linked)
		return rc;
	rc = refs_work_tree_dir(&dir, repo, repo->git_dir, err);
	return rc ? rc : walk_refs(&own, dir.text, err);
}

char *loose_ref_text(const struct ref *ref, const struct vcs_hash *hash)
{
	return ref->target ? string_format(SYMREF_PREFIX " %s\n", ref->target) :
			     string_format("%s\n", oid_hex(&ref->id, hash).text);
}

int loose_ref_write(const char *path, const struct ref *ref, const struct vcs_hash *hash,
		    struct vcs_error *err)
{
	char *text = loose_ref_text(ref, hash);
	int rc = text ? dir_create_parent(path, err) : error_no_memory(err);

	if (!rc)
		rc = file_replace(path, span_of_string(text), err);
	free(text);
	return rc;
}
