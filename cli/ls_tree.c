#include "cli/support/command.h"
#include "cli/support/tree_listing.h"

static struct {
	const struct vcs_hash *as;
	bool full_name;
	bool full_tree;
	struct tree_listing listing;
} opts;

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "print ids under ALG, which needs a table" },
	{ 'r', NULL, OPTION_FLAG, .flag = &opts.listing.recursive, .help = "enter subtrees" },
	{ 't', NULL, OPTION_FLAG, .flag = &opts.listing.with_trees,
	  .help = "also show the trees that are entered" },
	{ 'd', NULL, OPTION_FLAG, .flag = &opts.listing.only_trees, .help = "show no files" },
	{ 'l', "long", OPTION_FLAG, .flag = &opts.listing.with_sizes,
	  .help = "show the sizes of files" },
	{ 'z', NULL, OPTION_FLAG, .flag = &opts.listing.nul_ended,
	  .help = "end entries with NUL, and quote nothing" },
	{ 0, "name-only", OPTION_FLAG, .flag = &opts.listing.only_names, .alias = "name-status",
	  .help = "show only names" },
	{ 0, "full-name", OPTION_FLAG, .flag = &opts.full_name,
	  .help = "show names from the top of the work tree" },
	{ 0, "full-tree", OPTION_FLAG, .flag = &opts.full_tree,
	  .help = "act as if at the top of the work tree" },
	{ 0 },
};

static int list(struct view *view, const struct arguments *args, struct vcs_error *err)
{
	static char here[] = ".";
	char *const current[] = { here };
	struct tree_listing *listing = &opts.listing;
	struct vcs_repo seen_from = *view->repo;
	struct vcs_oid id;
	int rc = revision_parse(&id, &view->parser, args->operands[0], err);

	if (opts.full_tree)
		seen_from.prefix = NULL;
	listing->prefix = opts.full_name ? NULL : seen_from.prefix;
	listing->with_trees = listing->with_trees || (listing->only_trees && listing->recursive);
	if (!rc)
		rc = revision_peel(&id, &view->parser, VCS_OBJECT_TREE, err);
	if (!rc)
		rc = pathspec_parse(&listing->paths, &seen_from,
				    args->count > 1 ? args->operands + 1 : current,
				    MAX_OF(args->count - 1, 1), err);
	return rc ? rc : tree_listing_print(listing, view, &id, err);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct view view = { 0 };
	int rc = view_open(&view, opts.as, err);

	if (!rc)
		rc = list(&view, args, err);
	pathspec_release(&opts.listing.paths);
	view_release(&view);
	return rc;
}

const struct command ls_tree_command = {
	.name = "ls-tree",
	.topic = TOPIC_PLUMBING,
	.summary = "List the entries of a tree",
	.usage = "[-r] [-t] [-d] [-l] [-z] [OPTION...] REV [PATH...]",
	.description =
		"Lists what the tree of REV has in the current directory, or at each PATH, as git\n"
		"does. A PATH with a final slash means that directory's contents.",
	.examples = "vcs ls-tree -r HEAD src",
	.options = options,
	.operands = OPTION_REVISION,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
