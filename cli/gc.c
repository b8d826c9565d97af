#include "objects/gc/gc.h"

#include <stdio.h>

#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"

static struct {
	struct gc_options gc;
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "aggressive", OPTION_FLAG, .flag = &opts.gc.aggressive,
	  .help = "compute every delta afresh, and search longer" },
	THREADS_OPTION(&opts.gc.threads),
	QUIET_OPTION(&opts.quiet),
	JSON_OPTION(&opts.json),
	{ 0 },
};

static void print_text(const struct gc_report *report)
{
	if (report->objects)
		printf("Packed %s object%s (%s as deltas) into %s.\n",
		       human_count(report->objects).text, plural(report->objects),
		       human_count(report->deltas).text, human_size(report->pack_size).text);
	else
		puts("Nothing to pack.");
	if (report->removed_loose || report->removed_packs)
		printf("Removed %s loose file%s and %s old pack%s.\n",
		       human_count(report->removed_loose).text, plural(report->removed_loose),
		       human_count(report->removed_packs).text, plural(report->removed_packs));
	if (report->kept_packs)
		printf("Left %s pack%s with a .keep or .promisor file alone.\n",
		       human_count(report->kept_packs).text, plural(report->kept_packs));
}

static void print_json(const struct gc_report *report, const struct vcs_hash *hash)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_string(&json, "pack", report->objects ? oid_hex(&report->pack, hash).text : NULL);
	json_uint(&json, "pack_bytes", report->pack_size);
	json_uint(&json, "objects", report->objects);
	json_uint(&json, "deltas", report->deltas);
	json_uint(&json, "reused_deltas", report->reused_deltas);
	json_uint(&json, "removed_loose", report->removed_loose);
	json_uint(&json, "removed_packs", report->removed_packs);
	json_uint(&json, "kept_packs", report->kept_packs);
	json_end_object(&json);
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct gc_report report = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = repo_discover(&repo, err);

	if (!rc) {
		opts.gc.progress = progress_start(opts.quiet);
		rc = gc_run(&report, repo, &opts.gc, err);
		progress_clear();
	}
	if (!rc && repo->precious_objects && !opts.quiet)
		message_note("extensions.preciousObjects is set, so the objects stay as they are");
	if (!rc && opts.json)
		print_json(&report, repo->hash);
	else if (!rc && !opts.quiet && !repo->precious_objects)
		print_text(&report);
	repo_free(repo);
	return rc;
}

const struct command gc_command = {
	.name = "gc",
	.topic = TOPIC_EVERYDAY,
	.summary = "Pack a repository's objects to save space and time",
	.usage = "[--aggressive]",
	.description =
		"Moves loose objects and packs into one new pack, and merges the files of each\n"
		"translation table. Every object is read back from the new pack and checked\n"
		"against its id before anything is deleted. Other commands, git's repack and\n"
		"maintenance among them, may run meanwhile.\n"
		"\n"
		"Unlike git's, it drops no unreachable object and leaves refs and reflogs alone.\n"
		"Alternates, and packs with a .keep or .promisor file, stay as they are.\n"
		"pack.window and pack.depth bound the search for deltas; with --aggressive,\n"
		"gc.aggressiveWindow and gc.aggressiveDepth do.",
	.examples = "vcs gc\n"
		    "# Slower, for a smaller pack\n"
		    "vcs gc --aggressive",
	.options = options,
	.run = run,
};
