/* Making and removing the scratch repository. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/claim.h"
#include "lib/quote.h"
#include "objects/bridge/view/state.h"
#include "objects/repo/shallow.h"

/* `git prune` removes what starts with "tmp_" in the objects directory, once it is old. */
#define SCRATCH_PREFIX "tmp_bridge-"
/* Each further attempt means that another process took the new directory for abandoned. */
#define MAX_ATTEMPTS 16

static int open_directory(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void clear_if_abandoned(const char *path, bool only_ours)
{
	int fd = open_directory(path);
	struct stat info;

	if (fd < 0)
		return;
	if (!fstat(fd, &info) && (!only_ours || info.st_uid == geteuid()) &&
	    !flock(fd, LOCK_EX | LOCK_NB))
		path_remove_tree(path, NULL);
	close(fd);
}

static void clear_abandoned(const char *parent, const char *prefix, bool only_ours)
{
	struct string_list names = { 0 };
	int rc = dir_list(&names, parent, NULL);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;

		if (string_starts_with(names.items[i], prefix) &&
		    !path_join(&path, parent, names.items[i], NULL))
			clear_if_abandoned(path.text, only_ours);
	}
	string_list_release(&names);
}

/* VCS_ELOCKED if another process got to it first. */
static int create_claimed(struct bridge_state *state, const char *path, mode_t mode,
			  struct vcs_error *err)
{
	int fd, rc = 0;

	if (mkdir(path, mode))
		return error_from_errno(err, "cannot create the directory %s", path);
	fd = open_directory(path);
	if (fd < 0 && errno != ENOENT)
		rc = error_from_errno(err, "cannot open %s", path);
	else if (fd < 0 || !claim_take(fd, path))
		rc = error_set(err, VCS_ELOCKED, "another process removed %s; try again", path);
	else if (!(state->scratch_dir = strdup(path)))
		rc = error_no_memory(err);
	state->scratch_claim = fd;
	if (rc && fd >= 0)
		close(fd);
	if (rc)
		rmdir(path);
	return rc;
}

/* A @private one lies among the files of strangers. */
static int create_in(struct bridge_state *state, const char *parent, bool private,
		     struct vcs_error *err)
{
	struct path prefix, path;
	int rc = path_format(&prefix, err, SCRATCH_PREFIX "%s-", claim_mark().text);

	if (rc)
		return rc;
	clear_abandoned(parent, prefix.text, private);
	rc = VCS_ELOCKED;
	for (int attempt = 0; rc == VCS_ELOCKED && attempt < MAX_ATTEMPTS; attempt++) {
		rc = path_format(&path, err, "%s/%s%016" PRIx64, parent, prefix.text, random_u64());
		if (!rc)
			rc = create_claimed(state, path.text, private ? 0700 : 0777, err);
	}
	return rc;
}

/* Writes and empties @text. Nobody looks yet and nothing has to last, so there is no sync. */
static int put(const char *dir, const char *name, struct buffer *text, struct vcs_error *err)
{
	struct path path;
	int fd, rc = buffer_check(text, err);

	if (!rc)
		rc = path_join(&path, dir, name, err);
	if (rc)
		return rc;
	fd = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return error_from_errno(err, "cannot create %s", path.text);
	rc = fd_write(fd, text->data, text->size, path.text, err);
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write %s", path.text);
	buffer_clear(text);
	return rc;
}

static int list_stores(struct buffer *out, const struct odb *odb, struct vcs_error *err)
{
	for (size_t store = 0; store < odb_store_count(odb); store++) {
		struct path real;
		int rc = path_resolve(&real, odb_store_path(odb, store), err);

		if (rc)
			return rc;
		quote_path(out, span_of_string(real.text), false);
		buffer_append_byte(out, '\n');
	}
	return 0;
}

static int list_shallow(struct buffer *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct oid_set commits = { 0 };
	int rc = shallow_read(&commits, repo, err);

	for (size_t i = 0; !rc && i < commits.list.count; i++)
		buffer_printf(out, "%s\n", oid_hex(&commits.list.ids[i], repo->hash).text);
	oid_set_release(&commits);
	return rc;
}

static int write_files(const char *dir, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc = list_stores(&text, repo->odb, err);

	if (!rc)
		rc = put(dir, "objects/info/alternates", &text, err);
	if (!rc)
		rc = list_shallow(&text, repo, err);
	if (!rc && text.size)
		rc = put(dir, "shallow", &text, err);
	buffer_printf(&text,
		      "[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
		      "[extensions]\n\tobjectformat = %s\n",
		      repo->hash->name);
	if (!rc)
		rc = put(dir, "config", &text, err);
	buffer_printf(&text, "ref: refs/heads/none\n");
	if (!rc)
		rc = put(dir, "HEAD", &text, err);
	buffer_release(&text);
	return rc;
}

/* Writers would make some of these themselves, but with a sync for each. */
static int create_directories(const char *dir, const struct vcs_hash *other,
			      const struct sharing *sharing, struct vcs_error *err)
{
	static const char *const names[] = { "refs", "objects/info", "objects/pack" };
	struct path path;
	int rc = sharing_apply_path(sharing, dir, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(names); i++) {
		rc = path_join(&path, dir, names[i], err);
		if (!rc)
			rc = dir_create_unsynced(path.text, sharing, err);
	}
	if (!rc)
		rc = path_format(&path, err, "%s/vcs/map/%s", dir, other->name);
	return rc ? rc : dir_create_unsynced(path.text, sharing, err);
}

static int set_up(struct bridge *bridge, const struct sharing *sharing, struct vcs_error *err)
{
	struct bridge_state *state = bridge->state;
	int rc = create_directories(state->scratch_dir, bridge->other, sharing, err);

	if (!rc)
		rc = write_files(state->scratch_dir, bridge->repo, err);
	if (!rc)
		rc = repo_open(&state->scratch, state->scratch_dir, err);
	if (rc)
		return rc;
	state->scratch->sharing = sharing ? *sharing : (struct sharing){ 0 };
	state->scratch->partial_clone = bridge->repo->partial_clone;
	return repo_borrow_tables(state->scratch, bridge->repo->common_dir, err);
}

int bridge_open_scratch(struct bridge *bridge, struct vcs_error *err)
{
	const struct sharing *sharing = &bridge->repo->sharing;
	struct bridge_state *state = bridge->state;
	int rc;

	if (state->scratch)
		return 0;
	rc = create_in(state, odb_store_path(bridge->repo->odb, 0), false, err);
	if (rc == VCS_EIO) {
		sharing = NULL;
		rc = create_in(state, temporary_dir(), true, err);
	}
	if (!rc)
		rc = set_up(bridge, sharing, err);
	if (rc)
		bridge_close_scratch(bridge);
	else
		bridge->view = state->scratch;
	return rc;
}

void bridge_close_scratch(struct bridge *bridge)
{
	struct bridge_state *state = bridge->state;

	repo_free(state->scratch);
	if (state->scratch_dir) {
		path_remove_tree(state->scratch_dir, NULL);
		close(state->scratch_claim);
	}
	free(state->scratch_dir);
	state->scratch = NULL;
	state->scratch_dir = NULL;
	bridge->view = bridge->repo;
}
