#include <stdlib.h>

#include "cli/serving.h"
#include "objects/repo/locate.h"

static struct {
	struct serving_options serving;
	const char *root;
} opts;

static const struct option options[] = {
	AS_OPTION(&opts.serving.hash),
	{ 0, "root", OPTION_DIRECTORY, .text = &opts.root,
	  .help = "serve the repositories under DIR, and no others" },
	TIMEOUT_OPTION(&opts.serving.timeout),
	{ 0 },
};

/* A URL from before the forced command spells the root out, and has to go on working. */
static const char *below_root(const char *path)
{
	struct path root;
	const char *below = NULL;
	size_t size = strlen(opts.root);

	if (string_starts_with(path, "~/"))
		return path + strlen("~/");
	while (size > 1 && opts.root[size - 1] == '/')
		size--;
	if (*path == '/' && !path_format(&root, NULL, "%.*s", (int)size, opts.root))
		below = path_within(path, root.text);
	if (*path == '/' && !below && !path_resolve(&root, opts.root, NULL))
		below = path_within(path, root.text);
	return below ? below : path;
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	const char *command = getenv("SSH_ORIGINAL_COMMAND");
	struct vcs_repo *repo = NULL;
	enum service service;
	char *path;
	int rc;

	if (!opts.root || !*opts.root)
		return usage_error(err, "--root=DIR is needed");
	if (!command)
		return error_set(err, VCS_EINVALID,
				 "this account has no shell; use it with git clone, fetch or push");
	opts.serving.root.dir = opts.root;
	rc = ssh_command_parse(&service, &path, command, err);
	if (!rc)
		rc = served_open_under(&repo, opts.root, below_root(path), NULL, err);
	if (!rc)
		rc = serving_run_on_stdio(service, repo, &opts.serving, err);
	repo_free(repo);
	free(path);
	return rc;
}

const struct command shell_command = {
	.name = "shell",
	.topic = TOPIC_SERVE,
	.summary = "Serve repositories over ssh, as a forced command",
	.usage = "--as=ALG --root=DIR",
	.description =
		"Runs `vcs upload-pack` or `vcs receive-pack`, whichever the client asked for in\n"
		"SSH_ORIGINAL_COMMAND, and nothing else. No shell reads what the client sent.\n"
		"\n"
		"With --root=/srv/git, the paths a.git, /a.git, ~/a.git and /srv/git/a.git all\n"
		"name one repository. A path with \"..\" is refused, and so is one that a symbolic\n"
		"link or a .git file leads out of the root.\n"
		"\n"
		"Put `AcceptEnv GIT_PROTOCOL` in sshd_config, or clients fall back to protocol\n"
		"version 0, where fetching by id needs uploadpack.allowReachableSHA1InWant.",
	.examples = "# In authorized_keys: restrict,command=\"...\" KEY\n"
		    "vcs shell --as=sha1 --root=/srv/git",
	.options = options,
	.run = run,
};
