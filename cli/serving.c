#include "cli/serving.h"

#include <stdlib.h>
#include <unistd.h>

#include "objects/repo/format.h"

static const struct vcs_hash *shown_hash(const struct vcs_repo *repo,
					 const struct serving_options *options)
{
	if (options->hash)
		return options->hash;
	return git_knows(repo->hash) ? repo->hash : hash_sha256();
}

bool serving_is_gits(const struct vcs_repo *repo, const struct serving_options *options)
{
	return git_knows(repo->hash) && shown_hash(repo, options) == repo->hash;
}

int serving_become_git(const char *const *argv, struct vcs_error *err)
{
	/* execvp() changes no argument; its type is older than const. */
	execvp(argv[0], (char *const *)argv);
	return error_from_errno(err,
				"cannot run git, which serves a repository under its own hash");
}

static int hand_to_git(enum service service, const struct vcs_repo *repo,
		       const struct serving_options *options, struct vcs_error *err)
{
	const char *argv[8] = { "git", service_name(service) };
	size_t count = 2;
	struct path timeout;
	int rc = path_format(&timeout, err, "--timeout=%d", (int)MIN_OF(options->timeout, INT_MAX));

	if (options->stateless)
		argv[count++] = "--stateless-rpc";
	if (options->advertise_only)
		argv[count++] = "--advertise-refs";
	if (service == SERVICE_UPLOAD_PACK)
		argv[count++] = timeout.text;
	argv[count] = repo->git_dir; /* absolute, and so no option */
	return rc ? rc : serving_become_git(argv, err);
}

static void warn(UNUSED void *context, const char *text)
{
	message_warning("%s", text);
}

static int relay(UNUSED void *context, struct span chunk, struct vcs_error *err)
{
	return fd_write(STDERR_FILENO, chunk.data, chunk.size, "standard error", err);
}

void serving_open_client(struct wire *client, const struct serving_options *options)
{
	wire_open(client, STDIN_FILENO, STDOUT_FILENO, "the client", WIRE_CLIENT_LIMIT);
	client->timeout_seconds = (unsigned)MIN_OF(options->timeout, UINT_MAX);
}

int serving_run(enum service service, struct vcs_repo *repo, struct wire *client,
		const struct serving_options *options, struct vcs_error *err)
{
	const struct serving serving = {
		.repo = repo,
		.hash = shown_hash(repo, options),
		.client = client,
		.version = protocol_version_parse(getenv("GIT_PROTOCOL")),
		.stateless = options->stateless,
		.advertise_only = options->advertise_only,
		.root = options->root,
		.output = { .warn = warn, .relay = relay },
	};

	if (serving.hash == repo->hash)
		return error_set(err, VCS_EUNSUPPORTED,
				 "git cannot use %s; serve %s with --as=sha256 or --as=sha1",
				 repo->hash->name, repo->git_dir);
	return service == SERVICE_UPLOAD_PACK ? serve_upload_pack(&serving, err) :
						serve_receive_pack(&serving, err);
}

int serving_run_on_stdio(enum service service, struct vcs_repo *repo,
			 const struct serving_options *options, struct vcs_error *err)
{
	struct wire client;
	int rc;

	if (serving_is_gits(repo, options))
		return hand_to_git(service, repo, options, err);
	serving_open_client(&client, options);
	rc = serving_run(service, repo, &client, options, err);
	wire_release(&client);
	return rc;
}

int serving_run_at(enum service service, const char *dir, const struct serving_options *options,
		   struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	struct path expanded;
	int rc = 0;

	if (*dir == '~' && !options->strict) {
		rc = config_expand_home(&expanded, dir, err);
		dir = expanded.text;
	}
	if (!rc)
		rc = served_open(&repo, dir, options->strict, err);
	if (!rc)
		rc = serving_run_on_stdio(service, repo, options, err);
	repo_free(repo);
	return rc;
}
