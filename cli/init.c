#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/output.h"
#include "objects/map/writer.h"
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
	const char *given = getenv("GIT_DIR");

	*bare = opts.bare;
	if (given && *given && !(opts.bare && dir)) {
		*bare |= strcmp(given, ".git") != 0 && !string_ends_with(given, "/.git");
		return path_join(git_dir, dir ? dir : ".", given, err);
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

static int create(const char *git_dir, bool bare, struct vcs_error *err)
{
	const struct repo_layout layout = { opts.hash ? opts.hash : hash_sha256(), bare,
					    opts.branch };
	int rc = check_compat(layout.hash, err);

	return rc ? rc : repo_create(git_dir, &layout, err);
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
		rc = create(git_dir.text, bare, err);
	if (!rc)
		rc = repo_open(&repo, git_dir.text, err);
	if (!rc && existed)
		rc = check_existing(repo, err);
	if (!rc && opts.compat)
		rc = add_table(repo, err);
	if (!rc && !opts.quiet) {
		output_line("%s Git repository in %s/",
			    existed ? "Reinitialized existing" : "Initialized empty",
			    repo->git_dir);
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
