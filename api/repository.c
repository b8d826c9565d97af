#include <stdlib.h>

#include "api/arguments.h"
#include "api/handle.h"
#include "lib/file.h"
#include "objects/map/writer.h"
#include "objects/repo/create.h"

/* Takes over @inner, which a call that returned @rc has opened. */
static int wrap(struct vcs_repository **out, struct vcs_repo *inner, int rc, struct vcs_error *err)
{
	*out = rc ? NULL : malloc(sizeof(**out));
	if (!*out) {
		repo_free(inner);
		return rc ? rc : error_no_memory(err);
	}
	**out = (struct vcs_repository){ inner, .reader.odb = inner->odb, .parser.repo = inner };
	return 0;
}

int vcs_repository_open(struct vcs_repository **out, const char *path, struct vcs_error *err)
{
	struct vcs_repo *inner;
	int rc = repo_open(&inner, path, err);

	return wrap(out, inner, rc, err);
}

int vcs_repository_discover(struct vcs_repository **out, struct vcs_error *err)
{
	struct vcs_repo *inner;
	int rc = repo_discover(&inner, err);

	return wrap(out, inner, rc, err);
}

static int read_options(struct vcs_init_options *out, const struct vcs_init_options *in,
			struct vcs_error *err)
{
	int rc = copy_sized(out, sizeof(*out), END_OF_FIELD(struct vcs_init_options, flags), in,
			    "vcs_init_options", err);

	if (!out->hash)
		out->hash = hash_sha256();
	if (!rc && out->compat)
		rc = check_object_format(out->compat, err);
	if (!rc && out->compat && out->compat == out->hash)
		rc = error_set(err, VCS_EINVALID,
			       ".compat needs another hash than the repository's own, %s",
			       out->hash->name);
	return rc ? rc : check_flags(out->flags, VCS_INIT_BARE, err);
}

static int check_vacant(const char *path, struct vcs_error *err)
{
	/* Of a work tree, a linked work tree and a bare repository. */
	static const char *const signs[] = { ".git/HEAD", ".git", "HEAD" };
	struct path sign;
	int rc = *path ? 0 : error_set(err, VCS_EINVALID, "the new repository's path is empty");

	for (size_t i = 0; !rc && i < ARRAY_SIZE(signs); i++) {
		rc = path_join(&sign, path, signs[i], err);
		if (!rc && path_exists(sign.text) && !path_is_directory(sign.text))
			rc = error_set(err, VCS_EEXISTS,
				       "%s is a repository already; open it instead", path);
	}
	return rc;
}

static int create(const char *git_dir, const struct vcs_init_options *options,
		  struct vcs_error *err)
{
	const struct map_batch empty = { .own_hash = options->hash, .other_hash = options->compat };
	const struct repo_layout layout = { options->hash, options->flags & VCS_INIT_BARE,
					    .branch = options->branch };
	struct vcs_repo *repo = NULL;
	int rc = repo_init(git_dir, &layout, err);

	if (rc || !options->compat)
		return rc;
	rc = repo_open(&repo, git_dir, err);
	if (!rc)
		rc = map_write(git_dir, &repo->sharing, &empty, 1, err);
	repo_free(repo);
	return rc;
}

int vcs_repository_init(struct vcs_repository **out, const char *path,
			const struct vcs_init_options *options, struct vcs_error *err)
{
	struct vcs_init_options chosen;
	struct path git_dir;
	int rc = read_options(&chosen, options, err);

	*out = NULL;
	if (!rc)
		rc = check_vacant(path, err);
	if (!rc)
		rc = path_format(&git_dir, err, "%s%s", path,
				 chosen.flags & VCS_INIT_BARE ? "" : "/.git");
	if (!rc)
		rc = create(git_dir.text, &chosen, err);
	return rc ? rc : vcs_repository_open(out, path, err);
}

void repository_forget_other_ids(struct vcs_repository *repo)
{
	other_ids_free(repo->other_ids);
	repo->other_ids = NULL;
}

void vcs_repository_free(struct vcs_repository *repo)
{
	if (!repo)
		return;
	repository_forget_other_ids(repo);
	revision_parser_release(&repo->parser);
	odb_reader_release(&repo->reader);
	repo_free(repo->inner);
	free(repo);
}

const struct vcs_hash *vcs_repository_hash(const struct vcs_repository *repo)
{
	return repo->inner->hash;
}

const char *vcs_repository_git_dir(const struct vcs_repository *repo)
{
	return repo->inner->git_dir;
}

const char *vcs_repository_work_tree(const struct vcs_repository *repo)
{
	return repo->inner->work_tree;
}
