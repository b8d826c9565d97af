#include "objects/fsck/fsck.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"
#include "objects/convert/stragglers/stragglers.h"

static struct {
	struct fsck_options fsck;
	bool reflogs;
	bool detect_collisions, detection_given;
	bool json;
	bool quiet;
} opts = { .fsck.dangling = true, .reflogs = true, .detect_collisions = true };

static const struct option options[] = {
	{ 0, "strict", OPTION_FLAG, .flag = &opts.fsck.strict,
	  .help = "count most warnings as errors" },
	{ 0, "dangling", OPTION_FLAG, .flag = &opts.fsck.dangling,
	  .help = "list what nothing links to (default; --no-dangling)" },
	{ 0, "unreachable", OPTION_FLAG, .flag = &opts.fsck.unreachable,
	  .help = "list every object that nothing in use reaches" },
	{ 0, "connectivity-only", OPTION_FLAG, .flag = &opts.fsck.connectivity_only,
	  .help = "only follow links; check no hashes and read no blobs" },
	{ 0, "reflogs", OPTION_FLAG, .flag = &opts.reflogs,
	  .help = "start from reflogs too (default; --no-reflogs)" },
	{ 0, "detect-collisions", OPTION_FLAG, .flag = &opts.detect_collisions,
	  .given = &opts.detection_given,
	  .help = "refuse SHA-1 collision attacks (default; --no-detect-collisions)" },
	THREADS_OPTION(&opts.fsck.threads),
	QUIET_OPTION(&opts.quiet),
	JSON_OPTION(&opts.json),
	{ 0 },
};

static const char *const kind_names[] = {
	[FSCK_DAMAGE] = "damage",	    [FSCK_REF] = "ref",
	[FSCK_SYNTAX] = "syntax",	    [FSCK_BAD_LINK] = "bad_link",
	[FSCK_BROKEN_LINK] = "broken_link", [FSCK_MISSING] = "missing",
	[FSCK_UNREACHABLE] = "unreachable", [FSCK_DANGLING] = "dangling",
};

static const char *const severity_names[] = {
	[SEVERITY_IGNORE] = "info",
	[SEVERITY_WARNING] = "warning",
	[SEVERITY_ERROR] = "error",
};

/* As in git, what concerns connectivity is a result, and the rest are messages. */
static void print_finding(const struct fsck_finding *finding, const struct vcs_hash *hash)
{
	const char *severity = severity_names[finding->severity];
	const char *type = object_type_name(finding->object.type);
	struct oid_hex id = oid_hex(&finding->object.id, hash);

	switch (finding->kind) {
	case FSCK_DAMAGE:
	case FSCK_REF:
		message("%s: %s", severity, finding->message);
		break;
	case FSCK_SYNTAX:
		message("%s in %s %s: %s: %s", severity, type, id.text, finding->check,
			finding->message);
		break;
	case FSCK_BAD_LINK:
		message("%s in %s %s: %s", severity, type, id.text, finding->message);
		break;
	case FSCK_BROKEN_LINK:
		printf("broken link from %7s %s\n              to %7s %s\n", type, id.text,
		       object_type_name(finding->target.type),
		       oid_hex(&finding->target.id, hash).text);
		break;
	default:
		printf("%s %s %s\n", kind_names[finding->kind], type, id.text);
	}
}

static void print_text(const struct fsck_report *report, const struct vcs_hash *hash)
{
	for (size_t i = 0; i < report->count; i++)
		if (!opts.quiet || report->findings[i].severity != SEVERITY_IGNORE)
			print_finding(&report->findings[i], hash);
	/* Silence means success to a script, but leaves a person wondering. */
	if (!opts.quiet && isatty(STDERR_FILENO))
		message("Checked %s object%s: %s error%s, %s warning%s.",
			human_count(report->objects).text, plural(report->objects),
			human_count(report->errors).text, plural(report->errors),
			human_count(report->warnings).text, plural(report->warnings));
}

static void print_json_object(struct json *json, const char *key, const struct fsck_object *object,
			      const struct vcs_hash *hash)
{
	json_begin_object(json, key);
	json_string(json, "type", object->type ? object_type_name(object->type) : NULL);
	json_string(json, "id", oid_hex(&object->id, hash).text);
	json_end_object(json);
}

static void print_json_finding(struct json *json, const struct fsck_finding *finding,
			       const struct vcs_hash *hash)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", kind_names[finding->kind]);
	json_string(json, "severity", severity_names[finding->severity]);
	if (finding->kind != FSCK_DAMAGE && finding->kind != FSCK_REF)
		print_json_object(json, "object", &finding->object, hash);
	if (finding->kind == FSCK_BROKEN_LINK)
		print_json_object(json, "target", &finding->target, hash);
	if (finding->check)
		json_string(json, "check", finding->check);
	if (finding->message)
		json_string(json, "message", finding->message);
	json_end_object(json);
}

static void print_json(const struct fsck_report *report, const struct vcs_hash *hash)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_uint(&json, "objects", report->objects);
	json_uint(&json, "errors", report->errors);
	json_uint(&json, "warnings", report->warnings);
	json_begin_array(&json, "findings");
	for (size_t i = 0; i < report->count; i++)
		print_json_finding(&json, &report->findings[i], hash);
	json_end_array(&json);
	json_end_object(&json);
}

/* The check would take stragglers for damage, and advise removing what may be the only copy. */
static int check(struct fsck_report *report, struct vcs_repo *repo, struct vcs_error *err)
{
	struct vcs_error cause;
	int rc = stragglers_check(repo, &cause);

	if (rc == VCS_ECONFLICT || rc == VCS_ENOMEM)
		return fsck_report_only(report, &cause, err);
	return fsck_run(report, repo, &opts.fsck, err);
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct fsck_report report = { 0 };
	struct vcs_repo *repo = NULL;
	int rc;

	if (opts.detection_given && opts.detect_collisions && opts.fsck.connectivity_only)
		return usage_error(err, "--detect-collisions does not go with --connectivity-only");
	opts.fsck.skip_detection = !opts.detect_collisions;
	opts.fsck.skip_reflogs = !opts.reflogs;
	rc = repo_discover(&repo, err);
	if (!rc) {
		opts.fsck.progress = progress_start(opts.quiet);
		rc = check(&report, repo, err);
		progress_clear();
	}
	if (!rc && opts.json)
		print_json(&report, repo->hash);
	else if (!rc)
		print_text(&report, repo->hash);
	if (!rc && report.errors)
		rc = STATUS_NO;
	fsck_report_release(&report);
	repo_free(repo);
	return rc;
}

const struct command fsck_command = {
	.name = "fsck",
	.topic = TOPIC_EVERYDAY,
	.summary = "Check that a repository is whole and well-formed",
	.usage = "[--strict] [--no-dangling | --unreachable] [--connectivity-only]",
	.description =
		"Checks every object against its id and git's rules of syntax, the checksums of\n"
		"packs, indexes and translation tables, and that everything is there that the\n"
		"refs, reflogs, HEAD and index of any work tree lead to. It reports every fault,\n"
		"changes nothing, and exits 1 if there was an error. Warnings and dangling\n"
		"objects are no errors. Of a table's pairs it recomputes a sample; `vcs map\n"
		"verify` does them all. If git wrote under the old hash after a conversion in\n"
		"place, it reports only that, and how to mend it.\n"
		"\n"
		"As in git, the setting fsck.<msg-id> makes a problem an 'error', a 'warn' or an\n"
		"'ignore', and fsck.skipList names a file of ids whose syntax is excused.",
	.examples = "vcs fsck\n"
		    "# A quick look for missing objects\n"
		    "vcs fsck --connectivity-only --no-dangling",
	.options = options,
	.run = run,
};
