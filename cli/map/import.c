#include <stdio.h>

#include "api/map.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"

static struct {
	const struct vcs_hash *compat;
	unsigned threads;
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "the other hash, for a file that does not name it" },
	THREADS_OPTION(&opts.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static void print_json(const struct import_counts *counts)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_string(&json, "compat", opts.compat->name);
	json_uint(&json, "checked", counts->checked);
	json_uint(&json, "trusted", counts->trusted);
	json_uint(&json, "added", counts->added);
	json_end_object(&json);
}

static void print_summary(const struct import_counts *counts)
{
	uint64_t total = counts->checked + counts->trusted;

	printf("Imported %s pair%s into the %s table, %s of them new.\n"
	       "  %s checked against the objects; %s taken on trust, for objects that are absent\n",
	       human_count(total).text, plural(total), opts.compat->name,
	       human_count(counts->added).text, human_count(counts->checked).text,
	       human_count(counts->trusted).text);
}

static int import(struct vcs_repository *repo, const struct map_text *text, struct vcs_error *err)
{
	struct vcs_convert_options how;
	struct import_counts counts;
	int rc;

	if (!opts.compat)
		opts.compat = text->old_hash == vcs_repository_hash(repo) ? text->new_hash :
									    text->old_hash;
	rc = map_choose_hash(&opts.compat, repo, err);
	if (rc == VCS_ENOTFOUND)
		return usage_error(err, "the file does not name its hashes; give --compat=ALG");
	if (rc)
		return rc;
	how = progress_convert_options(progress_start(opts.quiet), opts.compat, opts.threads);
	rc = map_import(&counts, repo, text, &how, err);
	progress_clear();
	if (!rc && opts.json)
		print_json(&counts);
	else if (!rc && !opts.quiet)
		print_summary(&counts);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct map_text text = { 0 };
	struct vcs_repository *repo = NULL;
	int rc = vcs_repository_discover(&repo, err);

	if (!rc)
		rc = map_text_load(&text, args->operands[0], err);
	if (!rc)
		rc = import(repo, &text, err);
	map_text_release(&text);
	vcs_repository_free(repo);
	return rc;
}

const struct command map_import_command = {
	.name = "map import",
	.topic = TOPIC_CONVERT,
	.summary = "Check a table in text form, and store it",
	.usage = "[OPTIONS] FILE",
	.description =
		"Reads what 'vcs map export' prints, in either direction; '-' is standard input.\n"
		"Each pair whose object is here is derived anew, with the file's ids for absent\n"
		"commits. The rest are taken on trust. If any line is contradicted, nothing is\n"
		"imported. So it is for an object whose old bytes the conversion had to keep,\n"
		"since text cannot confirm it.",
	.examples = "vcs -C server.git map export | vcs -C clone map import -",
	.options = options,
	.operands = OPTION_FILE,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
