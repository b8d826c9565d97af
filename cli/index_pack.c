#include <stdio.h>

#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "lib/file.h"
#include "objects/repo/incoming/incoming.h"

static struct {
	struct incoming_options how;
	const char *index;
	bool from_stdin;
	bool verify;
	bool verbose;
} opts;

static const struct option options[] = {
	{ 'o', NULL, OPTION_FILE, .text = &opts.index, .help = "write the index to FILE" },
	{ 0, "stdin", OPTION_FLAG, .flag = &opts.from_stdin,
	  .help = "read the pack from standard input; store it as PACK, or in the repository" },
	{ 0, "fix-thin", OPTION_FLAG, .flag = &opts.how.fix_thin,
	  .help = "with --stdin, add the delta bases that the pack leaves out" },
	{ 0, "strict", OPTION_FLAG, .flag = &opts.how.strict,
	  .help = "refuse malformed objects and broken links" },
	{ 0, "verify", OPTION_FLAG, .flag = &opts.verify,
	  .help = "check PACK and its index, and write nothing" },
	{ 0, "object-format", OPTION_FORMAT, .hash = &opts.how.hash, .alias = "hash",
	  .help = "the pack uses ALG (default: the repository's hash, or else sha1 or sha256)" },
	{ 'v', NULL, OPTION_FLAG, .flag = &opts.verbose, .help = "show progress" },
	THREADS_OPTION(&opts.how.threads),
	{ 0 },
};

static int check_usage(const char *pack, struct vcs_error *err)
{
	if (!pack && !opts.from_stdin)
		return usage_error(err, "name a PACK, or give --stdin");
	if (opts.how.fix_thin && !opts.from_stdin)
		return usage_error(err, "--fix-thin needs --stdin");
	if (opts.verify && (opts.from_stdin || opts.index))
		return usage_error(err, "--verify goes with neither --stdin nor -o");
	if (pack && !opts.index && !string_ends_with(pack, ".pack"))
		return usage_error(err, "%s does not end in .pack, so the index needs a name: -o",
				   pack);
	return 0;
}

/* A pack does not say which hash it uses, but its checksum tells git's two apart. */
static const struct vcs_hash *guess_hash(const char *path)
{
	struct pack pack;
	bool is_sha1 =
		!pack_open_data(&pack, path, hash_sha1(), NULL) && !pack_verify_data(&pack, NULL);

	pack_release(&pack);
	return is_sha1 ? hash_sha1() : hash_sha256();
}

static int choose_hash(struct vcs_repo **repo, const char *pack, struct vcs_error *err)
{
	struct incoming_options *how = &opts.how;
	int rc = repo_discover(repo, err);

	if (rc && (rc != VCS_ENOTFOUND || opts.from_stdin))
		return rc;
	if (!how->hash)
		how->hash = rc ? guess_hash(pack) : (*repo)->hash;
	if (!rc && how->hash == (*repo)->hash)
		how->repo = *repo;
	else if (opts.from_stdin)
		return error_set(
			err, VCS_EINVALID,
			"this repository stores %s objects, not %s; see `vcs convert --update`",
			(*repo)->hash->name, how->hash->name);
	return 0;
}

static int check_distinct(struct pack_paths paths, struct vcs_error *err)
{
	struct path pack, index;

	if (!paths.pack ||
	    (strcmp(paths.pack, paths.index) != 0 &&
	     (path_resolve(&pack, paths.pack, NULL) || path_resolve(&index, paths.index, NULL) ||
	      strcmp(pack.text, index.text) != 0)))
		return 0;
	return usage_error(err, "the index would replace %s; give -o another name", paths.pack);
}

static int index_and_print(struct pack_paths paths, struct vcs_error *err)
{
	struct incoming_result result;
	int rc = check_distinct(paths, err);

	if (!rc)
		rc = (opts.from_stdin ? index_pack_input : index_pack_file)(&result, paths,
									    &opts.how, err);
	progress_clear();
	if (rc)
		return rc;
	if (result.unpaired.code)
		message_warning("%s", result.unpaired.message);
	printf("%s%s\n", opts.from_stdin ? "pack\t" : "",
	       oid_hex(&result.checksum, opts.how.hash).text);
	return output_flush(err);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct pack_paths paths = { args->operands[0], opts.index };
	struct vcs_repo *repo = NULL;
	struct path index;
	int rc = check_usage(paths.pack, err);

	if (!rc && paths.pack && !paths.index) {
		rc = path_format(&index, err, "%.*s.idx",
				 (int)(strlen(paths.pack) - strlen(".pack")), paths.pack);
		paths.index = index.text;
	}
	if (!rc)
		rc = choose_hash(&repo, paths.pack, err);
	opts.how.input = &pack_on_stdin;
	opts.how.progress = progress_start(!opts.verbose);
	if (!rc)
		rc = opts.verify ? index_pack_verify(paths, &opts.how, err) :
				   index_and_print(paths, err);
	progress_clear();
	repo_free(repo);
	return rc;
}

const struct command index_pack_command = {
	.name = "index-pack",
	.topic = TOPIC_PLUMBING,
	.summary = "Check a pack and write its index",
	.usage = "[-o FILE] [OPTION...] PACK\n"
		 "--stdin [--fix-thin] [OPTION...] [PACK]\n"
		 "--verify [OPTION...] PACK",
	.description =
		"Prints the pack's checksum. Nothing is written unless the whole pack is sound.\n"
		"Objects that enter the repository also enter its translation tables.",
	.examples = "vcs index-pack history.pack\n"
		    "vcs index-pack --stdin --fix-thin --strict <update.pack",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = 1,
	.run = run,
};
