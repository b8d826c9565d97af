#include "objects/repo/create.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/dir_tree.h"
#include "lib/newfile.h"
#include "objects/repo/config/edit.h"
#include "objects/repo/format.h"
#include "objects/repo/precompose.h"
#include "objects/repo/refs/loose.h"
#include "objects/repo/refs/name.h"

/* Makes @parent and the two directories in it, for the price of one sync. */
static int create_directories(const char *git_dir, const char *parent, const char *first,
			      const char *second, struct vcs_error *err)
{
	const char *const names[] = { "", first, second };
	struct path path;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int rc = path_format(&path, err, "%s/%s/%s", git_dir, parent, names[i]);

		if (rc)
			return rc;
		if (mkdir(path.text, 0777) && (errno != EEXIST || !path_is_directory(path.text)))
			return error_from_errno(err, "cannot create the directory %s", path.text);
	}
	return dir_sync_parent(path.text, err);
}

static bool keeps_executable_bit(int fd)
{
	struct stat before, after;

	return !fstat(fd, &before) && !fchmod(fd, before.st_mode ^ S_IXUSR) && !fstat(fd, &after) &&
	       !fchmod(fd, before.st_mode) && before.st_mode != after.st_mode;
}

static bool has_symbolic_links(const char *git_dir)
{
	struct path link;

	return !path_format(&link, NULL, "%s/probe-%016llx", git_dir,
			    (unsigned long long)random_u64()) &&
	       !symlink("probe", link.text) && !unlink(link.text);
}

/* Whether a file made as U+00E4 is also found as "a" and a combining diaeresis. */
static bool ignores_composition(const char *git_dir)
{
	unsigned long long unique = random_u64();
	struct path composed, decomposed;
	bool found;

	if (path_format(&composed, NULL, "%s/probe-%016llx-\xc3\xa4", git_dir, unique) ||
	    path_format(&decomposed, NULL, "%s/probe-%016llx-a\xcc\x88", git_dir, unique) ||
	    mkdir(composed.text, 0700))
		return false;
	found = path_exists(decomposed.text);
	rmdir(composed.text);
	return found;
}

/* As in git, the user's own setting stands. */
static bool needs_precomposing(const char *git_dir)
{
	struct config *config = NULL;
	bool needed = name_is_decomposed("a\xcc\x88") && ignores_composition(git_dir) &&
		      !config_load(&config, NULL, NULL) &&
		      !config_find(config, "core.precomposeUnicode");

	config_free(config);
	return needed;
}

static int add_settings(struct buffer *text, const struct newfile *lock, const char *git_dir,
			const struct repo_layout *layout, struct vcs_error *err)
{
	bool sha1 = layout->hash == hash_sha1(), files = layout->ref_format == REF_FORMAT_FILES;
	const struct {
		const char *key;
		const char *value; /* NULL where git's default is right */
	} settings[] = {
		{ "core.repositoryformatversion", sha1 && files ? "0" : "1" },
		{ "core.filemode", keeps_executable_bit(lock->fd) ? "true" : "false" },
		{ "core.bare", layout->bare ? "true" : "false" },
		{ "core.logallrefupdates", layout->bare ? NULL : "true" },
		{ "core.symlinks", has_symbolic_links(git_dir) ? NULL : "false" },
		{ "core.ignorecase", dir_has(git_dir, "OBJECTS") ? "true" : NULL },
		{ "core.precomposeunicode", needs_precomposing(git_dir) ? "true" : NULL },
		{ "extensions.objectformat", sha1 ? NULL : layout->hash->name },
		{ "extensions.refstorage", files ? NULL : "reftable" },
		{ "core.worktree", layout->work_tree },
		{ "core.sharedrepository", layout->shared },
		{ "receive.denyNonFastforwards", layout->shared ? "true" : NULL },
	};
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(settings); i++)
		if (settings[i].value)
			rc = config_text_set(text, lock->target, settings[i].key, settings[i].value,
					     err);
		else if (string_starts_with(settings[i].key, "extensions."))
			rc = config_text_unset(text, lock->target, settings[i].key, err);
	return rc;
}

static int write_config(const char *git_dir, const struct repo_layout *layout,
			struct vcs_error *err)
{
	struct newfile lock = { 0 };
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, git_dir, "config", err);

	if (!rc)
		rc = newfile_lock(&lock, path.text, err);
	if (!rc && path_exists(path.text))
		rc = file_read(&text, path.text, err);
	else if (!rc && layout->base_config && path_exists(layout->base_config))
		rc = file_read(&text, layout->base_config, err);
	if (!rc)
		rc = add_settings(&text, &lock, git_dir, layout, err);
	if (!rc)
		rc = newfile_write(&lock, text.data, text.size, err);
	if (!rc)
		rc = newfile_commit(&lock, NULL, err);
	newfile_release(&lock);
	buffer_release(&text);
	return rc;
}

/* Writes only what is missing, so that it also completes an interrupted run. */
static int populate(const char *git_dir, const struct repo_layout *layout, struct ref *head,
		    struct vcs_error *err)
{
	const struct ref_store only_head = { .refs = { head, .count = 1 } };
	enum ref_format format;
	struct repo_format old;
	struct path head_path;
	bool has_head;
	int rc = path_join(&head_path, git_dir, "HEAD", err);

	if (!rc)
		rc = repo_format_read(&old, git_dir, git_dir, err);
	if (rc)
		return rc;
	has_head = path_exists(head_path.text);
	if ((has_head || old.version >= 0) && old.hash != layout->hash)
		return error_set(
			err, VCS_ECONFLICT,
			"%s is already a %s repository; `vcs convert --hash=%s` converts it",
			git_dir, old.hash->name, layout->hash->name);

	format = has_head || old.version >= 0 ? old.refs.format : layout->ref_format;
	rc = dir_create(git_dir, err);
	if (!rc)
		rc = create_directories(git_dir, "objects", "info", "pack", err);
	if (!rc && format == REF_FORMAT_FILES)
		rc = create_directories(git_dir, "refs", "heads", "tags", err);
	if (!rc)
		rc = old.version < 0 ? write_config(git_dir, layout, err) : dir_sync(git_dir, err);
	/* HEAD makes it a repository, so it comes last. */
	if (rc || has_head)
		return rc;
	return format == REF_FORMAT_FILES ?
		       loose_ref_write(head_path.text, head, layout->hash, err) :
		       ref_store_write(git_dir, true, &only_head, format, layout->hash, err);
}

static int create_on_branch(const char *git_dir, const struct repo_layout *layout,
			    struct vcs_error *err)
{
	struct ref head = { .name = strdup("HEAD"),
			    .target = string_format("refs/heads/%s", layout->branch) };
	int rc;

	if (!head.name || !head.target)
		rc = error_no_memory(err);
	else if (!refname_is_valid(span_of_string(head.target)))
		rc = error_set(err, VCS_EINVALID, "'%s' is not a valid branch name",
			       layout->branch);
	else if (!(layout->hash->flags & HASH_OBJECT_FORMAT))
		rc = error_set(err, VCS_EINVALID, "%s is a checksum and cannot name objects",
			       layout->hash->name);
	else
		rc = populate(git_dir, layout, &head, err);
	ref_release(&head);
	return rc;
}

int repo_create(const char *git_dir, const struct repo_layout *layout, struct vcs_error *err)
{
	struct repo_layout chosen = *layout;
	struct config *config = NULL;
	int rc = 0;

	if (!chosen.branch) {
		chosen.branch = "master";
		rc = config_load(&config, NULL, err);
		if (!rc)
			rc = config_get_string(&chosen.branch, config, "init.defaultbranch", err);
	}
	if (!rc)
		rc = create_on_branch(git_dir, &chosen, err);
	config_free(config);
	return rc;
}
