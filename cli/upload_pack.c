#include "cli/serving.h"

static struct serving_options opts;

static const struct option options[] = {
	AS_OPTION(&opts.hash),
	STATELESS_OPTIONS(opts),
	{ 0, "strict", OPTION_FLAG, .flag = &opts.strict,
	  .help = "try neither DIR/.git nor DIR.git" },
	TIMEOUT_OPTION(&opts.timeout),
	{ 0 },
};

static int run(const struct arguments *args, struct vcs_error *err)
{
	return serving_run_at(SERVICE_UPLOAD_PACK, args->operands[0], &opts, err);
}

const struct command upload_pack_command = {
	.name = "upload-pack",
	.topic = TOPIC_SERVE,
	.summary = "Let git fetch from a repository under another hash",
	.usage = "[--as=ALG] DIR",
	.description =
		"git runs this in place of git-upload-pack, and sees the repository as if it had\n"
		"been converted to ALG. Shallow and partial clones work. Ids that the translation\n"
		"table lacks are derived, and stored if the repository can be written.\n"
		"\n"
		"hideRefs, uploadpack.allow*, uploadpackfilter.*, uploadpack.keepAlive,\n"
		"safe.directory and GIT_NAMESPACE hold as in git. Where ALG is the repository's\n"
		"own hash, git does the work.\n"
		"\n"
		"Give git a file:// URL: from a plain path it copies the files instead.",
	.examples = "git clone -u 'vcs upload-pack --as=sha1' file:///srv/git/project.git\n"
		    "# For later fetches\n"
		    "git config remote.origin.uploadpack 'vcs upload-pack --as=sha1'",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
