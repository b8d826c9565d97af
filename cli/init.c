#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/output.h"
#include "objects/map/writer.h"
#include "objects/repo/advice.h"
#include "objects/repo/config/config.h"
#include "objects/repo/create.h"

static struct {
	const struct vcs_hash *hash;
	const struct vcs_hash *compat;
	const char *branch;
	bool bare;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .hash = &opts.hash, .alias = "object-format",
	  .help = "name objects with ALG (default: sha256)" },
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "keep a translation table for ALG, so that --as=ALG works" },
	{ 0, "bare", OPTION_FLAG, .flag = &opts.bare, .help = "make it without a work tree" },
	{ 'b', "initial-branch", OPTION_TEXT, .text = &opts.branch, .value_name = "NAME",
	  .help = "call the first branch NAME (default: init.defaultBranch, or master)" },
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

/* As in git, a GIT_DIR with any name but ".git" is taken to be bare. */
static int locate(struct path *git_dir, bool *bare, const char *dir, struct vcs_error *err)
{
	const char *env = getenv("GIT_DIR");

	*bare = opts.bare;
	if (env && *env && !(opts.bare && dir)) {
		*bare |= strcmp(env, ".git") != 0 && !string_ends_with(env, "/.git");
		return path_join(git_dir, dir ? dir : ".", env, err);
	}
	if (opts.bare)
		return path_format(git_dir, err, "%s", dir ? dir : ".");
	return path_join(git_dir, dir ? dir : ".", ".git", err);
}

static int check_compat(const struct vcs_hash *own, struct vcs_error *err)
{
	if (opts.compat == own)
		return usage_error(err, "--compat needs another hash than the repository's own, %s",
				   own->name);
	return 0;
}

/* With GIT_DIR, the config must say where the work tree is. */
static int find_work_tree(struct path *out, const char *dir, struct vcs_error *err)
{
	const char *env = getenv("GIT_WORK_TREE");
	struct path joined;
	int rc;

	if (!env)
		return 0;
	if (opts.bare || !getenv("GIT_DIR"))
		return error_set(
			err, VCS_EINVALID,
			"GIT_WORK_TREE needs GIT_DIR, and does not go with --bare; unset it");
	rc = path_join(&joined, dir, env, err);
	if (!rc)
		rc = path_resolve(out, joined.text, err);
	return rc ? error_wrap(err, rc, "GIT_WORK_TREE") : 0;
}

static int create_object_directory(const char *dir, struct vcs_error *err)
{
	const char *env = getenv("GIT_OBJECT_DIRECTORY");
	struct path objects, packs;
	int rc;

	if (!env || !*env)
		return 0;
	rc = path_join(&objects, dir, env, err);
	if (!rc)
		rc = path_join(&packs, objects.text, "pack", err);
	return rc ? rc : dir_create(packs.text, err);
}

static int create(const char *git_dir, bool bare, const char *dir, struct vcs_error *err)
{
	struct repo_layout layout = { opts.hash ? opts.hash : hash_sha256(), bare,
				      .branch = opts.branch };
	struct path work_tree = { "" };
	int rc = check_compat(layout.hash, err);

	if (!rc && getenv("GIT_COMMON_DIR"))
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "vcs cannot create a repository in two parts; unset GIT_COMMON_DIR");
	if (!rc)
		rc = find_work_tree(&work_tree, dir, err);
	if (work_tree.text[0]) {
		layout.work_tree = work_tree.text;
		layout.bare = false;
	}
	if (!rc)
		rc = repo_init(git_dir, &layout, err);
	return rc ? rc : create_object_directory(dir, err);
}

static int check_existing(const struct vcs_repo *repo, struct vcs_error *err)
{
	if (opts.hash && opts.hash != repo->hash)
		return error_set(
			err, VCS_EEXISTS,
			"%s is a %s repository already; to change that, use 'vcs convert --hash=%s'",
			repo->git_dir, repo->hash->name, opts.hash->name);
	if (opts.branch)
		message_warning("the repository exists, so --initial-branch=%s is ignored",
				opts.branch);
	return check_compat(repo->hash, err);
}

static int add_table(struct vcs_repo *repo, struct vcs_error *err)
{
	struct map_batch empty = { .own_hash = repo->hash, .other_hash = opts.compat };
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	if (!rc && !map_set_find(maps, opts.compat))
		rc = map_write(repo->common_dir, &repo->sharing, &empty, 1, err);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	struct path git_dir, head;
	bool bare, existed;
	int rc = locate(&git_dir, &bare, args->operands[0], err);

	if (!rc)
		rc = path_join(&head, git_dir.text, "HEAD", err);
	if (rc)
		return rc;
	existed = path_is_file(git_dir.text) || path_exists(head.text);
	if (!existed)
		rc = create(git_dir.text, bare, args->count ? args->operands[0] : ".", err);
	if (!rc)
		rc = repo_open(&repo, git_dir.text, err);
	if (!rc && existed)
		rc = check_existing(repo, err);
	if (!rc && opts.compat)
		rc = add_table(repo, err);
	if (!rc && !opts.quiet) {
		output_line("%s %s repository in %s/",
			    existed ? "Reinitialized existing" : "Initialized empty",
			    advice_for(repo->hash, "Git", repo->hash->name), repo->git_dir);
		if (!existed)
			message_if_steerable(repo->hash);
	}
	repo_free(repo);
	return rc;
}

const struct command init_command = {
	.name = "init",
	.topic = TOPIC_EVERYDAY,
	.summary = "Create an empty repository under any hash",
	.usage = "[--hash=ALG] [--compat=ALG] [--bare] [-b NAME] [-q] [DIR]",
	.description =
		"Creates a repository in DIR, or in the current directory. Under sha1 and sha256\n"
		"it is an ordinary git repository; git declines the others.\n"
		"\n"
		"Running it again changes nothing, except that --compat adds its table.",
	.examples = "vcs init --hash=blake2b notes\n"
		    "vcs init --bare --compat=sha1 project.git",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.max_operands = 1,
	.run = run,
};
