#include "cli/map/choose.h"
#include "cli/support/command.h"
#include "cli/support/output.h"
#include "objects/map/text.h"

static struct {
	const struct vcs_hash *compat;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "take the table for ALG; needed if there are several" },
	{ 0 },
};

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	const struct map_table *table;
	struct vcs_repo *repo = NULL;
	int rc = repo_discover(&repo, err);

	if (!rc)
		rc = table_choose(&table, repo, opts.compat, err);
	if (!rc)
		rc = map_text_write(table, output_write, NULL, err);
	repo_free(repo);
	return rc;
}

const struct command map_export_command = {
	.name = "map export",
	.topic = TOPIC_CONVERT,
	.summary = "Print a translation table as text",
	.usage = "[--compat=ALG]",
	.description =
		"Prints '# vcs-map 1 OLDALG NEWALG', then an 'OLD NEW' line for each object, with\n"
		"'pad' after a padded pair. NEW is the repository's own id. This is the text that\n"
		"'vcs convert --map' reads.",
	.examples = "vcs -C server.git map export >ids.txt\n"
		    "vcs convert --hash=sha256 --map=ids.txt clone converted.git",
	.options = options,
	.run = run,
};
