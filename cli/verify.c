#include "cli/verify.h"

#include <stdio.h>

#include "cli/support/json.h"
#include "cli/support/output.h"
#include "cli/support/view.h"
#include "lib/quote.h"
#include "objects/signature/verify.h"

static struct {
	bool verbose;
	bool raw;
	bool json;
} opts;

const struct option verify_options[] = {
	{ 'v', "verbose", OPTION_FLAG, .flag = &opts.verbose,
	  .help = "print the object in the form that was signed" },
	{ 0, "raw", OPTION_FLAG, .flag = &opts.raw,
	  .help = "print gpg's status lines instead of its report" },
	JSON_OPTION(&opts.json),
	{ 0 },
};

static const struct {
	const char *json;
	const char *text;
} results[] = {
	[SIGNATURE_ERROR] = { "error", "could not be checked" },
	[SIGNATURE_GOOD] = { "good", "is good" },
	[SIGNATURE_BAD] = { "bad", "is bad" },
	[SIGNATURE_UNKNOWN_KEY] = { "unknown-key", "is by an unknown key" },
	[SIGNATURE_UNTRUSTED] = { "untrusted", "is by a key below gpg.minTrustLevel" },
	[SIGNATURE_EXPIRED] = { "expired", "has expired" },
	[SIGNATURE_EXPIRED_KEY] = { "expired-key", "is by an expired key" },
	[SIGNATURE_REVOKED_KEY] = { "revoked-key", "is by a revoked key" },
	[SIGNATURE_NO_TABLE] = { "no-table", "was not checked" },
};

/* The programs quote the names in keys, which a stranger chose. */
static int relay(struct span report, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct span line;
	int rc;

	while (cursor_take_line(&line, &report)) {
		if (line.size && line.data[line.size - 1] == '\r')
			line.size--;
		quote_inert(&text, line);
		buffer_append_byte(&text, '\n');
	}
	rc = buffer_check(&text, err);
	fputs(buffer_string(&text), stderr);
	buffer_release(&text);
	return rc;
}

static int print_signature(const char *revision, const struct checked_signature *signature,
			   struct vcs_error *err)
{
	const struct signature_answer *answer = &signature->answer;
	const char *tag = signature->merge_tag, *problem = signature->problem;
	int rc;

	/* A script that looks for GOODSIG must not find a merge tag's. */
	if (opts.raw && tag)
		return 0;
	rc = relay(buffer_span(opts.raw ? &answer->status : &answer->report), err);
	if (!opts.raw || problem)
		message("%s: %s%s%sthe signature over the %s form %s%s%s", revision,
			tag ? "merge tag " : "", tag ? tag : "", tag ? ": " : "",
			signature->hash->name, results[answer->result].text, problem ? ": " : "",
			problem ? problem : "");
	return rc;
}

static int print_text(const char *revision, const struct verification *verification,
		      struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; opts.verbose && i < verification->own_count; i++) {
		struct span payload = buffer_span(&verification->signatures[i].payload);

		if (payload.size) {
			rc = output_text(payload, err);
			break;
		}
	}
	if (!rc)
		rc = output_flush(err);
	for (size_t i = 0; !rc && i < verification->count; i++)
		rc = print_signature(revision, &verification->signatures[i], err);
	if (!rc && !verification->own_count)
		message_error("%s: no signature found", revision);
	return rc;
}

static void json_text_or_null(struct json *json, const char *key, const struct buffer *text)
{
	if (text->size)
		json_span(json, key, buffer_span(text));
	else
		json_string(json, key, NULL);
}

static void print_json(struct json *json, const char *revision, const char *id,
		       const struct verification *verification)
{
	json_begin_object(json, NULL);
	json_string(json, "revision", revision);
	json_string(json, "id", id);
	json_bool(json, "good", verification->good);
	json_begin_array(json, "signatures");
	for (size_t i = 0; i < verification->count; i++) {
		const struct checked_signature *signature = &verification->signatures[i];

		json_begin_object(json, NULL);
		json_string(json, "hash", signature->hash->name);
		json_string(json, "merge_tag", signature->merge_tag);
		json_string(json, "result", results[signature->answer.result].json);
		json_text_or_null(json, "signer", &signature->answer.signer);
		json_text_or_null(json, "key", &signature->answer.key);
		json_string(json, "trust", key_trust_name(signature->answer.trust));
		json_string(json, "error", signature->problem);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

struct verify_run {
	enum vcs_object_type type;
	struct view view;
	struct verifier verifier;
	struct json json;
	bool failed;
};

/* As in git, a revision that names nothing suitable does not stop the others. */
static int verify_revision(struct verify_run *run, const char *revision, struct vcs_error *err)
{
	struct verification verification = { 0 };
	struct vcs_error problem;
	struct vcs_oid id;
	bool found = !revision_parse(&id, &run->view.parser, revision, &problem);
	bool read =
		found && !verify_object(&verification, &run->verifier, &id, run->type, &problem);
	int rc = 0;

	if (!read)
		message_error("cannot verify %s: %s", revision, problem.message);
	if (opts.json)
		print_json(&run->json, revision, found ? oid_hex(&id, run->view.hash).text : NULL,
			   &verification);
	else if (read)
		rc = print_text(revision, &verification, err);
	run->failed |= !verification.good;
	verification_release(&verification);
	return rc;
}

static int verify_all(struct verify_run *run, const struct arguments *args, struct vcs_error *err)
{
	int rc = 0;

	if (run->verifier.settings.ignored_key)
		message_warning("ignoring %s of a repository that someone else owns; add it to "
				"safe.directory if you trust it",
				run->verifier.settings.ignored_key);
	if (opts.json) {
		json_begin_object(&run->json, NULL);
		json_begin_array(&run->json, "objects");
	}
	for (size_t i = 0; !rc && i < args->count; i++)
		rc = verify_revision(run, args->operands[i], err);
	if (opts.json) {
		json_end_array(&run->json);
		json_end_object(&run->json);
	}
	return rc;
}

int verify_run(enum vcs_object_type type, const struct arguments *args, struct vcs_error *err)
{
	struct verify_run run = { .type = type };
	int rc;

	if (opts.json && (opts.verbose || opts.raw))
		return usage_error(err, "--json does not go with --verbose or --raw");
	rc = view_open(&run.view, NULL, err);
	if (!rc)
		rc = verifier_open(&run.verifier, run.view.repo, err);
	if (!rc)
		rc = verify_all(&run, args, err);
	verifier_release(&run.verifier);
	view_release(&run.view);
	return !rc && run.failed ? STATUS_NO : rc;
}
