#include "cli/serving.h"

static struct serving_options opts;
/* As in git, the client's "quiet" capability decides; the flag is for old callers. */
static bool quiet;

static const struct option options[] = {
	AS_OPTION(&opts.hash),
	STATELESS_OPTIONS(opts),
	TIMEOUT_OPTION(&opts.timeout),
	{ 'q', "quiet", OPTION_FLAG, .flag = &quiet,
	  .help = "accepted as in git; the client decides on progress" },
	{ 0 },
};

static int run(const struct arguments *args, struct vcs_error *err)
{
	return serving_run_at(SERVICE_RECEIVE_PACK, args->operands[0], &opts, err);
}

const struct command receive_pack_command = {
	.name = "receive-pack",
	.topic = TOPIC_SERVE,
	.summary = "Let git push to a repository under another hash",
	.usage = "[--as=ALG] DIR",
	.description =
		"git runs this in place of git-receive-pack, and pushes objects under ALG. They\n"
		"are stored under the repository's own hash, and their ids enter its translation\n"
		"table. A push that is refused leaves nothing behind.\n"
		"\n"
		"Hooks, hideRefs, receive.*, safe.directory and GIT_NAMESPACE hold as in git, and\n"
		"hooks see the repository's own ids. Under its own hash, git does the work.",
	.examples = "git push --receive-pack='vcs receive-pack --as=sha1' origin main\n"
		    "# For every push\n"
		    "git config remote.origin.receivepack 'vcs receive-pack --as=sha1'",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
