#include "api/handle.h"
#include "api/map.h"
#include "cli/support/command.h"
#include "cli/support/input.h"
#include "objects/bridge/server/receive/check.h"

static struct {
	const struct vcs_hash *as;
} opts;

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "the clients' hash (default: that of the only table)" },
	{ 0 },
};

struct pushed_tips {
	struct ref_list refs;
	const struct vcs_hash *hash;
};

static int add_line(void *context, char *line, struct vcs_error *err)
{
	struct pushed_tips *tips = context;

	return push_check_add_line(&tips->refs, line, tips->hash, err);
}

static int check(struct vcs_repository *repo, struct vcs_error *err)
{
	struct pushed_tips tips = { .hash = repo->inner->hash };
	int rc = map_choose_hash(&opts.as, repo, err);

	if (rc == VCS_ENOTFOUND || rc == VCS_ECHOICE)
		return usage_error(err, "name the hash that clients are served with --as=ALG");
	if (!rc)
		rc = input_each_line(add_line, &tips, err);
	if (!rc && opts.as != tips.hash)
		rc = push_check_tips(repo->inner, opts.as, &tips.refs, err);
	ref_list_release(&tips.refs);
	return rc;
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct vcs_repository *repo = NULL;
	int rc = vcs_repository_discover(&repo, err);

	if (!rc)
		rc = check(repo, err);
	vcs_repository_free(repo);
	return rc;
}

const struct command pre_receive_command = {
	.name = "pre-receive",
	.topic = TOPIC_SERVE,
	.summary = "Refuse a push that another hash's clients could not fetch",
	.usage = "[--as=ALG]",
	.description =
		"For the pre-receive hook of a repository that is also served under ALG. Reads\n"
		"the hook's input, and exits with status 3 if a pushed commit has a gitlink whose\n"
		"id under ALG is unknown. Clients under ALG would otherwise see that branch stop\n"
		"at the commit before. The ids may come from the table, vcs.map, modules/, or the\n"
		"submodule's repository under vcs.submoduleRoot.",
	.examples = "# In hooks/pre-receive\n"
		    "vcs pre-receive --as=sha1",
	.options = options,
	.run = run,
};
