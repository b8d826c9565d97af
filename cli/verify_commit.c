#include "cli/verify.h"

static int run(const struct arguments *args, struct vcs_error *err)
{
	return verify_run(VCS_OBJECT_COMMIT, args, err);
}

const struct command verify_commit_command = {
	.name = "verify-commit",
	.topic = TOPIC_CONVERT,
	.summary = "Check the signatures of commits, also after a conversion",
	.usage = "[-v] [--raw] [--json] COMMIT...",
	.description =
		"Rebuilds each commit under the hash that it was signed with, and has gpg, gpgsm\n"
		"or ssh-keygen check it, following the gpg.* settings of git. The signed tags\n"
		"inside a merge are checked and reported too, but as in git the exit status is\n"
		"that of the commit itself.\n"
		"\n"
		"Its files are hashed afresh. The old ids of its parents and submodules come from\n"
		"the translation table, which `vcs map verify` checks.",
	.examples = "vcs verify-commit HEAD\n"
		    "# Which hash does each signature cover?\n"
		    "vcs verify-commit --json HEAD HEAD~",
	.options = verify_options,
	.operands = OPTION_REVISION,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
