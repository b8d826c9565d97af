#include "cli/support/command.h"
#include "cli/support/progress.h"
#include "objects/repo/incoming/incoming.h"

static struct {
	struct incoming_options how;
	bool dry_run;
	bool quiet;
} opts = { .how.fix_thin = true };

static const struct option options[] = {
	{ 'n', "dry-run", OPTION_FLAG, .flag = &opts.dry_run,
	  .help = "check the pack, and store nothing" },
	{ 0, "strict", OPTION_FLAG, .flag = &opts.how.strict,
	  .help = "refuse malformed objects and broken links" },
	THREADS_OPTION(&opts.how.threads),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct incoming_result result;
	int rc = repo_discover(&opts.how.repo, err);

	if (rc)
		return rc;
	opts.how.hash = opts.how.repo->hash;
	opts.how.input = &pack_on_stdin;
	opts.how.progress = progress_start(opts.quiet);
	rc = unpack_objects(&result, opts.dry_run, &opts.how, err);
	progress_clear();
	if (!rc && result.unpaired.code)
		message_warning("%s", result.unpaired.message);
	repo_free(opts.how.repo);
	return rc;
}

const struct command unpack_objects_command = {
	.name = "unpack-objects",
	.topic = TOPIC_PLUMBING,
	.summary = "Store a pack's objects as loose ones",
	.usage = "[-n] [-q] [--strict] <PACK",
	.description =
		"Reads a pack, which may be thin, from standard input. Nothing is stored unless\n"
		"the whole pack is sound. The objects also enter the translation tables.",
	.examples = "vcs unpack-objects --strict <update.pack",
	.options = options,
	.run = run,
};
