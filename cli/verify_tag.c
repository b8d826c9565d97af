#include "cli/verify.h"

static int run(const struct arguments *args, struct vcs_error *err)
{
	return verify_run(VCS_OBJECT_TAG, args, err);
}

const struct command verify_tag_command = {
	.name = "verify-tag",
	.topic = TOPIC_CONVERT,
	.summary = "Check the signatures of tags, also after a conversion",
	.usage = "[-v] [--raw] [--json] TAG...",
	.description =
		"Rebuilds each tag under the hash that it was signed with, and has gpg, gpgsm or\n"
		"ssh-keygen check it, following the gpg.* settings of git.\n"
		"\n"
		"The tagged commit and its files are hashed afresh. The old ids of its parents\n"
		"and submodules come from the translation table, which `vcs map verify` checks.",
	.examples = "vcs verify-tag v1.0\n"
		    "# Show what was signed\n"
		    "vcs verify-tag -v v1.0",
	.options = verify_options,
	.operands = OPTION_REVISION,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
