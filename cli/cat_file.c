#include <inttypes.h>
#include <stdio.h>

#include "cli/cat_file_batch.h"
#include "cli/support/command.h"
#include "cli/support/tree_listing.h"
#include "cli/support/values.h"

static struct {
	const struct vcs_hash *as;
	bool type;
	bool size;
	bool exists;
	bool pretty;
	const char *contents_format;
	const char *check_format;
	struct batch_options batch;
} opts;

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "show objects as they are under ALG, which needs a table" },
	{ 't', NULL, OPTION_FLAG, .flag = &opts.type, .help = "print the type" },
	{ 's', NULL, OPTION_FLAG, .flag = &opts.size, .help = "print the size in bytes" },
	{ 'e', NULL, OPTION_FLAG, .flag = &opts.exists,
	  .help = "print nothing; exit 0 if the object exists, else 1" },
	{ 'p', NULL, OPTION_FLAG, .flag = &opts.pretty,
	  .help = "print the contents, a tree's as a listing" },
	{ 0, "batch", OPTION_TEXT, .text = &opts.contents_format, .value_name = "FORMAT",
	  .implied = BATCH_DEFAULT_FORMAT,
	  .help = "print FORMAT and the contents for each object named on standard input" },
	{ 0, "batch-check", OPTION_TEXT, .text = &opts.check_format, .value_name = "FORMAT",
	  .implied = BATCH_DEFAULT_FORMAT, .help = "the same without the contents" },
	{ 0, "batch-all-objects", OPTION_FLAG, .flag = &opts.batch.all_objects,
	  .help = "take every stored object instead, in the order of the repository's own ids" },
	{ 0, "unordered", OPTION_FLAG, .flag = &opts.batch.unordered,
	  .help = "take them in any order, which is much faster" },
	{ 0, "buffer", OPTION_FLAG, .flag = &opts.batch.buffered,
	  .help = "do not flush the output after each object" },
	{ 0 },
};

static int answer_flag(struct view *view, const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info;
	int rc = opts.size ? view_info(&info, view, id, err) :
			     odb_read_info(&info, &view->parser.reader, id, err);

	if (rc)
		return opts.exists && rc == VCS_ENOTFOUND ? STATUS_NO : rc;
	if (opts.type)
		puts(object_type_name(info.type));
	else if (opts.size)
		printf("%" PRIu64 "\n", info.size);
	else if (opts.pretty && info.type == VCS_OBJECT_TREE)
		rc = tree_listing_print(&(struct tree_listing){ 0 }, view, id, err);
	else if (opts.pretty)
		rc = view_print(view, id, info.type, err);
	return rc;
}

static int show_one(struct view *view, const struct arguments *args, struct vcs_error *err)
{
	enum vcs_object_type type = VCS_OBJECT_NONE;
	struct vcs_oid id;
	int rc = args->count == 2 ? parse_object_type(&type, args->operands[0], err) : 0;

	if (!rc)
		rc = revision_parse(&id, &view->parser, args->operands[args->count - 1], err);
	if (rc)
		return rc;
	if (!type)
		return answer_flag(view, &id, err);
	rc = revision_peel(&id, &view->parser, type, err);
	return rc ? rc : view_print(view, &id, type, err);
}

static int check_usage(size_t operands, struct vcs_error *err)
{
	int batches = !!opts.contents_format + !!opts.check_format;
	int modes = batches + opts.type + opts.size + opts.exists + opts.pretty;

	if (modes > 1)
		return usage_error(err,
				   "give only one of -t, -s, -e, -p, --batch and --batch-check");
	if (batches && operands)
		return usage_error(err, "a batch takes its objects from standard input");
	if (batches)
		return 0;
	if (opts.batch.all_objects || opts.batch.unordered || opts.batch.buffered)
		return usage_error(
			err,
			"--batch-all-objects, --unordered and --buffer need --batch or --batch-check");
	if (operands != (modes ? 1 : 2))
		return usage_error(
			err, "give one object, and either its type or one of -t, -s, -e and -p");
	return 0;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct view view = { 0 };
	int rc = check_usage(args->count, err);

	opts.batch.contents = opts.contents_format;
	opts.batch.format = opts.contents_format ? opts.contents_format : opts.check_format;
	if (!rc)
		rc = view_open(&view, opts.as, err);
	if (!rc)
		rc = opts.batch.format ? cat_file_batch(&view, &opts.batch, err) :
					 show_one(&view, args, err);
	view_release(&view);
	return rc;
}

const struct command cat_file_command = {
	.name = "cat-file",
	.topic = TOPIC_PLUMBING,
	.summary = "Print an object's contents, type or size, under any hash",
	.usage = "[--as=ALG] (-t | -s | -e | -p | TYPE) OBJECT\n"
		 "[--as=ALG] (--batch | --batch-check)[=FORMAT] [OPTION...]",
	.description =
		"Prints objects as git does. OBJECT is a revision, as for rev-parse, so an id\n"
		"from before a conversion will do. TYPE follows tags, and a commit to its tree,\n"
		"until it reaches an object of that type.\n"
		"\n"
		"FORMAT may hold %(objectname), %(objecttype) and %(objectsize), which are the\n"
		"default, and %(rest): what follows the first blank on the input line.",
	.examples = "vcs cat-file -p HEAD:README.md\n"
		    "# A commit as it was before the conversion\n"
		    "vcs cat-file --as=sha1 commit HEAD\n"
		    "vcs cat-file --batch-check --batch-all-objects",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = 2,
	.run = run,
};
