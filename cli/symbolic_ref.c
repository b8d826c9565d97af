#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/output.h"
#include "objects/repo/refs/update.h"
#include "objects/revision/shorthand.h"

static struct {
	const char *message;
	bool quiet;
	bool shortens;
	bool deletes;
} opts;

static const struct option options[] = {
	{ 'q', "quiet", OPTION_FLAG, .flag = &opts.quiet,
	  .help = "exit 1 without a message if NAME is not symbolic" },
	{ 0, "short", OPTION_FLAG, .flag = &opts.shortens,
	  .help = "print \"main\" for \"refs/heads/main\"" },
	{ 'd', "delete", OPTION_FLAG, .flag = &opts.deletes, .help = "delete the symbolic ref" },
	{ 'm', NULL, OPTION_TEXT, .text = &opts.message, .value_name = "REASON",
	  .help = "for the reflog" },
	{ 0 },
};

static int apply(const struct vcs_repo *repo, struct ref_update update, struct vcs_error *err)
{
	return refs_update(repo, &(struct ref_transaction){ &update, 1, .message = opts.message },
			   err);
}

static int print_target(const struct vcs_repo *repo, const char *name, struct vcs_error *err)
{
	char *target = NULL;
	int rc = refs_resolve_name(&target, repo, name, err);

	if (!rc)
		output_line("%s", opts.shortens ? ref_shorthand(repo, target) : target);
	free(target);
	return rc;
}

static int show_or_delete(const struct vcs_repo *repo, const char *name, struct vcs_error *err)
{
	struct ref ref = { 0 };
	int rc = refs_read(&ref, repo, name, err);

	if (rc == VCS_ENOTFOUND || (!rc && !ref.target))
		rc = opts.quiet && !opts.deletes ?
			     STATUS_NO :
			     error_set(err, VCS_EINVALID, "ref %s is not a symbolic ref", name);
	else if (!rc && !opts.deletes)
		rc = print_target(repo, name, err);
	else if (!rc && !strcmp(name, "HEAD"))
		rc = error_set(err, VCS_EINVALID, "without HEAD this would be no repository");
	else if (!rc)
		rc = apply(repo,
			   (struct ref_update){ name, .check_old = true, .old_target = ref.target },
			   err);
	ref_release(&ref);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	const char *name = args->operands[0], *target = args->operands[1];
	struct vcs_repo *repo = NULL;
	int rc;

	if (target && opts.deletes)
		return usage_error(err, "--delete takes only NAME");
	if (target && !strcmp(name, "HEAD") && !string_starts_with(target, "refs/"))
		return error_set(err, VCS_EINVALID,
				 "HEAD must point inside refs/, as in refs/heads/%s", target);
	rc = repo_discover(&repo, err);
	if (!rc)
		rc = target ? apply(repo, (struct ref_update){ name, .new_target = target }, err) :
			      show_or_delete(repo, name, err);
	repo_free(repo);
	return rc;
}

const struct command symbolic_ref_command = {
	.name = "symbolic-ref",
	.topic = TOPIC_PLUMBING,
	.summary = "Read, set or delete a symbolic ref",
	.usage = "[-q] [--short] NAME\n"
		 "[-m REASON] NAME REF\n"
		 "--delete NAME",
	.description = "Prints the ref that NAME finally leads to, or makes NAME lead to REF.",
	.examples = "vcs symbolic-ref --short HEAD\n"
		    "vcs symbolic-ref HEAD refs/heads/main",
	.options = options,
	.operands = OPTION_REVISION,
	.min_operands = 1,
	.max_operands = 2,
	.run = run,
};
