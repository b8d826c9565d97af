#ifndef CLI_SERVING_H
#define CLI_SERVING_H

/* What the commands that serve a repository share. */

#include "cli/support/command.h"
#include "objects/bridge/server/serve.h"
#include "objects/bridge/server/served.h"

struct serving_options {
	const struct vcs_hash *hash; /* NULL for the default */
	struct served_root root;
	bool stateless;
	bool advertise_only;
	bool strict;
	uint64_t timeout; /* in seconds; 0 for none */
};

/* clang-format off */
#define AS_OPTION(target) \
	{ 0, "as", OPTION_FORMAT, .hash = (target), \
	  .help = "the hash that clients see (default: the repository's, or sha256 if git lacks that)" }
#define STATELESS_OPTIONS(opts) \
	{ 0, "stateless-rpc", OPTION_FLAG, .flag = &(opts).stateless, \
	  .help = "answer one request, and advertise nothing first" }, \
	{ 0, "advertise-refs", OPTION_FLAG, .flag = &(opts).advertise_only, \
	  .alias = "http-backend-info-refs", .help = "only advertise" }
#define TIMEOUT_OPTION(target) \
	{ 0, "timeout", OPTION_NUMBER, .number = (target), .value_name = "SECONDS", \
	  .help = "give up on a client that is silent for this long" }
/* clang-format on */

/* Whether there is nothing to translate, and git itself can do the work. */
bool serving_is_gits(const struct vcs_repo *repo, const struct serving_options *options);
/* Replaces this process with git, so it returns only a failure. @argv starts with "git". */
int serving_become_git(const char *const *argv, struct vcs_error *err);

/* Opens @client on standard input and output. */
void serving_open_client(struct wire *client, const struct serving_options *options);
MUST_CHECK int serving_run(enum service service, struct vcs_repo *repo, struct wire *client,
			   const struct serving_options *options, struct vcs_error *err);

/* All of the above. */
MUST_CHECK int serving_run_on_stdio(enum service service, struct vcs_repo *repo,
				    const struct serving_options *options, struct vcs_error *err);
/* The same for the repository at @dir, which may start with "~" as in an ssh URL. */
MUST_CHECK int serving_run_at(enum service service, const char *dir,
			      const struct serving_options *options, struct vcs_error *err);

#endif
