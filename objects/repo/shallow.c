#include "objects/repo/shallow.h"

#include "objects/repo/repo.h"

static int parse_ids(struct oid_set *out, struct span in, const char *path,
		     const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span line;
	int rc = 0;

	for (size_t number = 1; !rc && cursor_take_line(&line, &in); number++) {
		struct vcs_oid id;

		if (!cursor_take_oid(&id, &line, hash) || (line.size && !span_is(line, "\r")))
			return error_set(err, VCS_ECORRUPT, "%s, line %zu: expected one %s id",
					 path, number, hash->name);
		rc = oid_set_add(NULL, NULL, out, &id, err);
	}
	return rc;
}

int shallow_read(struct oid_set *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	/* git sets this for the hooks that judge a push from a shallow clone. */
	const char *named = repo_variable(repo, "GIT_SHALLOW_FILE");
	struct buffer text = { 0 };
	struct path path;
	int rc = named ? repo_variable_path(&path, repo, named, err) :
			 path_join(&path, repo->common_dir, "shallow", err);

	if (!rc && (!named || *named))
		rc = file_read(&text, path.text, err);
	if (!rc)
		rc = parse_ids(out, buffer_span(&text), path.text, repo->hash, err);
	buffer_release(&text);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int shallow_lock(struct newfile *lock, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, repo->common_dir, "shallow", err);

	lock->sharing = &repo->sharing;
	lock->lock.wait_ms = LOCK_PATIENCE_MS;
	return rc ? rc : newfile_lock(lock, path.text, err);
}

int shallow_commit(struct newfile *lock, const struct vcs_hash *hash,
		   const struct oid_list *commits, struct vcs_error *err)
{
	int rc = 0;

	if (!commits->count)
		return newfile_commit_removal(lock, err);
	for (size_t i = 0; !rc && i < commits->count; i++) {
		struct oid_hex line = oid_hex(&commits->ids[i], hash);
		size_t size = strlen(line.text);

		line.text[size] = '\n';
		rc = newfile_write(lock, line.text, size + 1, err);
	}
	return rc ? rc : newfile_commit(lock, NULL, err);
}

int shallow_write(const struct vcs_repo *repo, const struct oid_list *commits,
		  struct vcs_error *err)
{
	struct newfile lock = { 0 };
	int rc = shallow_lock(&lock, repo, err);

	if (!rc)
		rc = shallow_commit(&lock, repo->hash, commits, err);
	newfile_release(&lock);
	return rc;
}
