#include "objects/signature/programs.h"

#include <stdlib.h>
#include <time.h>

#include "lib/newfile.h"
#include "lib/process.h"
#include "objects/format/signature.h"

#define MAX_SSH_WORDS 20

struct signature_run {
	struct signature_answer *answer;
	const struct signature_settings *settings;
	const struct signed_text *text;
	const char *program;
	const char *file;     /* that holds the signature */
	char time_option[64]; /* for ssh-keygen; empty if the time is unknown */
};

/* Each signature gives exactly one of these status lines. */
static const struct {
	const char *keyword;
	enum signature_result result;
} gpg_results[] = {
	{ "GOODSIG", SIGNATURE_GOOD },		{ "BADSIG", SIGNATURE_BAD },
	{ "EXPSIG", SIGNATURE_EXPIRED },	{ "EXPKEYSIG", SIGNATURE_EXPIRED_KEY },
	{ "REVKEYSIG", SIGNATURE_REVOKED_KEY }, { "ERRSIG", SIGNATURE_ERROR },
};

static struct span take_word(struct span *in)
{
	struct span word = *in;

	if (!cursor_take_until(&word, in, ' '))
		in->size = 0;
	return word;
}

static void set_text(struct buffer *out, struct span text)
{
	buffer_clear(out);
	buffer_append_span(out, text);
}

/* True if @line gives the result for a signature. */
static bool read_status_line(struct signature_answer *answer, struct span line)
{
	struct span keyword = take_word(&line), key = take_word(&line);

	for (size_t i = 0; i < ARRAY_SIZE(gpg_results); i++) {
		if (!span_is(keyword, gpg_results[i].keyword))
			continue;
		answer->result = gpg_results[i].result;
		set_text(&answer->key, key);
		if (answer->result != SIGNATURE_ERROR)
			set_text(&answer->signer, line);
		return true;
	}
	if (span_is(keyword, "VALIDSIG"))
		set_text(&answer->key, key);
	else if (span_is(keyword, "NO_PUBKEY"))
		answer->result = SIGNATURE_UNKNOWN_KEY;
	else if (cursor_skip_prefix(&keyword, "TRUST_"))
		key_trust_parse(&answer->trust, keyword);
	return false;
}

static int report_several(struct vcs_error *err)
{
	return error_set(err, VCS_EINVALID, "it holds several signatures, where one is allowed");
}

static int check_with_gpg(const struct signature_run *check, enum signature_format format,
			  struct vcs_error *err)
{
	const char *openpgp[] = { check->program,
				  "--keyid-format=long",
				  "--status-fd=1",
				  "--verify",
				  check->file,
				  "-",
				  NULL };
	const char *x509[] = {
		check->program, "--status-fd=1", "--verify", check->file, "-", NULL
	};
	struct signature_answer *answer = check->answer;
	const struct process process = { .argv = format == SIGNATURE_X509 ? x509 : openpgp,
					 .dir = check->settings->dir,
					 .input = check->text->payload,
					 .output = &answer->status,
					 .errors = &answer->report };
	size_t signatures = 0;
	struct span line;
	int status, rc = process_run(&status, &process, err);

	if (rc)
		return rc;
	for (struct span in = buffer_span(&answer->status); cursor_take_line(&line, &in);)
		if (cursor_skip_prefix(&line, "[GNUPG:] "))
			signatures += read_status_line(answer, line);
	if (status && answer->result == SIGNATURE_GOOD)
		answer->result = SIGNATURE_ERROR;
	return signatures > 1 ? report_several(err) : 0;
}

/* ssh-keygen reads it in the local zone. */
static int set_time_option(struct signature_run *check, struct vcs_error *err)
{
	time_t time = (time_t)check->text->time;
	struct tm local;

	tzset();
	if (!time || (time > 0 && localtime_r(&time, &local) &&
		      strftime(check->time_option, sizeof(check->time_option),
			       "-Overify-time=%Y%m%d%H%M%S", &local)))
		return 0;
	return error_set(err, VCS_EINVALID, "the date of what it signs is out of range");
}

/* Runs `ssh-keygen -Y @words` on the signature and replaces @output with what that prints. */
static int run_ssh(bool *succeeded, struct buffer *output, const struct signature_run *check,
		   const char *const *words, struct vcs_error *err)
{
	const char *argv[MAX_SSH_WORDS] = { check->program, "-Y" };
	const struct process process = { .argv = argv,
					 .dir = check->settings->dir,
					 .input = check->text->payload,
					 .output = output,
					 .errors = &check->answer->report };
	size_t count = 2;
	int status = 0, rc;

	while (*words)
		argv[count++] = *words++;
	argv[count++] = "-s";
	argv[count++] = check->file;
	if (*check->time_option)
		argv[count] = check->time_option;
	buffer_clear(output);
	rc = process_run(&status, &process, err);
	*succeeded = !rc && !status;
	return rc;
}

/* As in git, a list of revoked keys that does not exist revokes none. */
static int find_revocations(bool *found, const struct signature_run *check, struct vcs_error *err)
{
	const struct signature_settings *settings = check->settings;
	struct path path;
	int rc;

	*found = false;
	if (!*settings->revocations.text)
		return 0;
	rc = path_join(&path, settings->dir ? settings->dir : ".", settings->revocations.text, err);
	*found = !rc && path_exists(path.text);
	if (!rc && !*found)
		buffer_printf(&check->answer->report,
			      "warning: gpg.ssh.revocationFile names %s, which does not exist\n",
			      settings->revocations.text);
	return rc;
}

static int check_as_principal(const struct signature_run *check, struct span principal,
			      bool with_revocations, struct vcs_error *err)
{
	const struct signature_settings *settings = check->settings;
	struct signature_answer *answer = check->answer;
	char *name = string_from_span(principal);
	const char *words[] = { "verify",
				"-n",
				"git",
				"-f",
				settings->allowed_signers.text,
				"-I",
				name,
				with_revocations ? "-r" : NULL,
				settings->revocations.text,
				NULL };
	bool good = false;
	int rc = name ? run_ssh(&good, &answer->status, check, words, err) : error_no_memory(err);

	if (good && span_starts_with(buffer_span(&answer->status), "Good \"git\" signature for ")) {
		answer->result = SIGNATURE_GOOD;
		answer->trust = KEY_TRUST_FULLY;
		set_text(&answer->signer, principal);
	}
	free(name);
	return rc;
}

static int check_as_any_principal(const struct signature_run *check, struct span principals,
				  struct vcs_error *err)
{
	struct span principal;
	bool with_revocations;
	int rc = find_revocations(&with_revocations, check, err);

	while (!rc && check->answer->result != SIGNATURE_GOOD &&
	       cursor_take_line(&principal, &principals))
		if (principal.size)
			rc = check_as_principal(check, principal, with_revocations, err);
	return rc;
}

/* Tells a sound signature by a stranger from a bad one. */
static int check_without_principal(const struct signature_run *check, struct vcs_error *err)
{
	static const char *const words[] = { "check-novalidate", "-n", "git", NULL };
	bool sound;
	int rc = run_ssh(&sound, &check->answer->status, check, words, err);

	if (sound)
		check->answer->result = SIGNATURE_UNKNOWN_KEY;
	return rc;
}

/* The fingerprint ends the line that opens with "Good". */
static void finish_ssh_answer(struct signature_answer *answer)
{
	struct span in = buffer_span(&answer->status), line;

	if (cursor_take_line(&line, &in) && span_starts_with(line, "Good "))
		while (line.size)
			set_text(&answer->key, take_word(&line));
	buffer_append_span(&answer->status, buffer_span(&answer->report));
	if (answer->status.data && !answer->report.failed)
		set_text(&answer->report, buffer_span(&answer->status));
}

static int check_with_ssh(struct signature_run *check, struct vcs_error *err)
{
	const char *allowed = check->settings->allowed_signers.text;
	const char *words[] = { "find-principals", "-f", allowed, NULL };
	struct buffer principals = { 0 };
	bool known = false;
	int rc;

	if (!*allowed)
		return error_set(err, VCS_EINVALID,
				 "set gpg.ssh.allowedSignersFile to the list of keys to accept");
	check->answer->result = SIGNATURE_BAD;
	rc = set_time_option(check, err);
	if (!rc)
		rc = run_ssh(&known, &principals, check, words, err);
	if (!rc && known && principals.size)
		rc = check_as_any_principal(check, buffer_span(&principals), err);
	else if (!rc)
		rc = check_without_principal(check, err);
	finish_ssh_answer(check->answer);
	buffer_release(&principals);
	return rc;
}

static int identify_format(enum signature_format *out, struct span signature, struct vcs_error *err)
{
	size_t last = tag_signature_offset(signature);

	if (last == signature.size)
		return error_set(err, VCS_EUNSUPPORTED, "it is no OpenPGP, X.509 or SSH signature");
	if (last)
		return report_several(err);
	if (span_starts_with(signature, "-----BEGIN SSH "))
		*out = SIGNATURE_SSH;
	else if (span_starts_with(signature, "-----BEGIN SIGNED "))
		*out = SIGNATURE_X509;
	else
		*out = SIGNATURE_OPENPGP;
	return 0;
}

/* The path is absolute, since the program may start elsewhere. */
static int write_temporary(struct newfile *file, struct span contents, struct vcs_error *err)
{
	struct path dir;
	int rc = path_resolve(&dir, temporary_dir(), err);

	if (!rc)
		rc = newfile_create(file, dir.text, "vcs-signature-", 0600, err);
	if (!rc)
		rc = newfile_write(file, contents.data, contents.size, err);
	return rc ? rc : newfile_flush(file, err);
}

int signature_check(struct signature_answer *out, const struct signature_settings *settings,
		    const struct signed_text *text, struct vcs_error *err)
{
	struct signature_run check = { .answer = out, .settings = settings, .text = text };
	struct newfile file = { 0 };
	enum signature_format format;
	int rc = identify_format(&format, text->signature, err);

	if (!rc)
		rc = write_temporary(&file, text->signature, err);
	if (!rc) {
		check.program = settings->programs[format].text;
		check.file = file.path;
		rc = format == SIGNATURE_SSH ? check_with_ssh(&check, err) :
					       check_with_gpg(&check, format, err);
	}
	newfile_release(&file);
	if (!rc &&
	    (out->signer.failed || out->key.failed || out->report.failed || out->status.failed))
		rc = error_no_memory(err);
	if (rc)
		out->result = SIGNATURE_ERROR;
	else if (out->result == SIGNATURE_GOOD && out->trust < settings->min_trust)
		out->result = SIGNATURE_UNTRUSTED;
	return rc;
}

void signature_answer_release(struct signature_answer *answer)
{
	buffer_release(&answer->signer);
	buffer_release(&answer->key);
	buffer_release(&answer->report);
	buffer_release(&answer->status);
	*answer = (struct signature_answer){ 0 };
}
