#include <stdlib.h>

#include "cli/checksum/check.h"
#include "cli/checksum/files.h"
#include "cli/checksum/walk.h"
#include "cli/support/command.h"
#include "lib/file.h"

static struct {
	const struct vcs_hash *hash;
	uint64_t bits;
	const char *key, *key_file, *salt, *personal;
	unsigned threads;
	bool check;
	bool detect_collisions;
	bool recursive;
	bool text;
	struct list_style style;
	struct check_options checking;
} opts;

static const struct option options[] = {
	{ 0, "hash", OPTION_ALGORITHM, .hash = &opts.hash,
	  .help = "the algorithm (default: sha256)" },
	{ 'l', "length", OPTION_NUMBER, .number = &opts.bits, .value_name = "BITS",
	  .help = "the digest's length, a multiple of 8" },
	{ 0, "key", OPTION_TEXT, .text = &opts.key, .value_name = "HEX",
	  .help = "the key; other users can see it in `ps`" },
	{ 0, "key-file", OPTION_FILE, .text = &opts.key_file,
	  .help = "use the raw bytes of FILE as the key" },
	{ 0, "salt", OPTION_TEXT, .text = &opts.salt, .value_name = "HEX",
	  .help = "BLAKE2's salt" },
	{ 0, "personal", OPTION_TEXT, .text = &opts.personal, .value_name = "HEX",
	  .help = "BLAKE2's personalisation" },
	{ 'r', "recursive", OPTION_FLAG, .flag = &opts.recursive,
	  .help = "hash the regular files below each directory" },
	{ 0, "tag", OPTION_FLAG, .flag = &opts.style.tag,
	  .help = "print 'ALGORITHM (FILE) = DIGEST'" },
	{ 'b', "binary", OPTION_FLAG, .flag = &opts.style.binary,
	  .help = "mark names with '*'; the digest is the same" },
	{ 't', "text", OPTION_FLAG, .flag = &opts.text, .help = "do not mark them (default)" },
	{ 'z', "zero", OPTION_FLAG, .flag = &opts.style.zero,
	  .help = "lists end lines with NUL and escape nothing" },
	{ 'c', "check", OPTION_FLAG, .flag = &opts.check,
	  .help = "read lists and check the files in them" },
	{ 0, "ignore-missing", OPTION_FLAG, .flag = &opts.checking.ignore_missing,
	  .help = "pass over listed files that do not exist" },
	{ 'q', "quiet", OPTION_FLAG, .flag = &opts.checking.quiet,
	  .help = "print nothing for files that match" },
	{ 0, "status", OPTION_FLAG, .flag = &opts.checking.status,
	  .help = "answer only with the exit status" },
	{ 0, "strict", OPTION_FLAG, .flag = &opts.checking.strict,
	  .help = "fail if a line is malformed" },
	{ 'w', "warn", OPTION_FLAG, .flag = &opts.checking.warn,
	  .help = "name every malformed line, not only the first" },
	{ 0, "detect-collisions", OPTION_FLAG, .flag = &opts.detect_collisions,
	  .help = "with --hash=sha1, refuse a file that is part of an attack" },
	THREADS_OPTION(&opts.threads),
	{ 0 },
};

/* What the spans of a struct hash_params point into. */
struct secrets {
	struct buffer key, salt, personal;
};

static bool key_is_on_stdin(void)
{
	return opts.key_file && names_stdin(opts.key_file);
}

static int check_usage(char *const *names, size_t count, struct vcs_error *err)
{
	const struct check_options *checking = &opts.checking;

	if (opts.check && (opts.style.tag || opts.style.binary || opts.text))
		return usage_error(err, "--tag, --binary and --text do not go with --check");
	if (opts.check && opts.recursive)
		return usage_error(err, "--recursive does not go with --check: "
					"a list names every file to check");
	if (!opts.check && (checking->ignore_missing || checking->quiet || checking->status ||
			    checking->strict || checking->warn))
		return usage_error(
			err,
			"--ignore-missing, --quiet, --status, --strict and --warn need --check");
	if (opts.style.binary && opts.text)
		return usage_error(err, "--binary does not go with --text");
	if (opts.detect_collisions && opts.hash != hash_sha1())
		return usage_error(err, "--detect-collisions needs --hash=sha1");
	if (opts.key && opts.key_file)
		return usage_error(err, "--key does not go with --key-file");
	for (size_t i = 0; i < count; i++) {
		if (key_is_on_stdin() && names_stdin(names[i]))
			return usage_error(err,
					   "standard input cannot hold both the key and a file");
	}
	return 0;
}

/* @text may be NULL. It may be a secret, so no message repeats it. */
static int parse_hex(struct buffer *out, const char *option, const char *text,
		     struct vcs_error *err)
{
	size_t digits = text ? strlen(text) : 0;

	if (!text)
		return 0;
	if (!buffer_extend(out, digits / 2))
		return error_no_memory(err);
	if (!digits || digits % 2 || !hex_decode(out->data, text, out->size))
		return usage_error(err, "%s takes hexadecimal digits, two for each byte", option);
	return 0;
}

static int read_params(struct hash_params *params, struct secrets *secrets, struct vcs_error *err)
{
	int rc = opts.key_file ? file_read_input(&secrets->key, opts.key_file, err) :
				 parse_hex(&secrets->key, "--key", opts.key, err);

	if (!rc && opts.key_file && !secrets->key.size)
		rc = usage_error(err, "the key file '%s' is empty", opts.key_file);
	if (!rc)
		rc = parse_hex(&secrets->salt, "--salt", opts.salt, err);
	if (!rc)
		rc = parse_hex(&secrets->personal, "--personal", opts.personal, err);
	params->key = buffer_span(&secrets->key);
	params->salt = buffer_span(&secrets->salt);
	params->personal = buffer_span(&secrets->personal);
	return rc;
}

static int choose_hash(struct checksum *out, const struct hash_params *params,
		       struct vcs_error *err)
{
	const struct vcs_hash *hash = opts.hash ? opts.hash : hash_sha256();
	size_t most = hash->limits.max_digest_size;
	struct hash_state state;

	out->algorithm = hash;
	out->size = opts.bits ? opts.bits / 8 : hash->digest_size;
	if (opts.check && !opts.hash) /* tags may name other algorithms */
		return 0;
	if (opts.bits % 8 || (out->size != hash->digest_size && out->size > most))
		return most ? usage_error(err, "--length for %s is a multiple of 8, up to %zu",
					  hash->name, 8 * most) :
			      usage_error(err, "%s takes no --length: it gives %zu bits",
					  hash->name, 8 * hash->digest_size);
	if (hash->flags & HASH_NEEDS_KEY && !params->key.size)
		return usage_error(err, "%s needs a key of %zu bytes: give --key=HEX or --key-file",
				   hash->name, hash->limits.max_key_size);
	return sum_start(&state, out, *params, err) ? STATUS_USAGE : 0;
}

static void print_sum(void *status, struct buffer *out, const struct sum_file *file,
		      const struct sum_result *result)
{
	if (result->rc) {
		bool is_directory = !names_stdin(file->name) && path_is_directory(file->name);

		message_error("%s%s", result->failure,
			      is_directory ? "; -r hashes the files in it" : "");
		*(int *)status = STATUS_NO;
	} else {
		list_append_line(out, &opts.style, &result->sum, file->name);
	}
}

static int print_sums(char *const *names, size_t count, const struct checksum *kind,
		      const struct hash_params *params, struct vcs_error *err)
{
	struct sum_file *files = array_new(count, sizeof(*files));
	int status = 0, rc;
	struct sum_job job = { files,	  count,   opts.threads,	  *params,
			       print_sum, &status, opts.detect_collisions };

	if (!files)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++)
		files[i] = (struct sum_file){ names[i], *kind };
	rc = sum_files(&job, err);
	free(files);
	return rc ? rc : status;
}

static int print_sums_recursively(char *const *names, size_t count, const struct checksum *kind,
				  const struct hash_params *params, struct vcs_error *err)
{
	struct string_list files = { 0 };
	bool incomplete = false;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++)
		rc = !names_stdin(names[i]) && path_is_directory(names[i]) ?
			     walk_add_files(&files, &incomplete, names[i], err) :
			     string_list_add(&files, names[i], err);
	if (!rc && files.count)
		rc = print_sums(files.items, files.count, kind, params, err);
	string_list_release(&files);
	return !rc && incomplete ? STATUS_NO : rc;
}

static int check_lists(char *const *names, size_t count, const struct checksum *kind,
		       const struct hash_params *params, struct vcs_error *err)
{
	struct check_options checking = opts.checking;
	int status = 0;

	checking.algorithm = kind->algorithm;
	checking.params = *params;
	checking.threads = opts.threads;
	checking.stdin_holds_key = key_is_on_stdin();
	checking.zero = opts.style.zero;
	checking.detect_collisions = opts.detect_collisions;
	for (size_t i = 0; i < count && (!status || status == STATUS_NO); i++) {
		int rc = check_list(names[i], &checking, err);

		if (rc)
			status = rc;
	}
	return status;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	char dash[] = "-", dot[] = ".", *implied[] = { opts.recursive ? dot : dash };
	char *const *names = args->count ? args->operands : implied;
	size_t count = MAX_OF(args->count, 1);
	struct hash_params params = { 0 };
	struct secrets secrets = { 0 };
	struct checksum kind = { 0 };
	int rc = check_usage(names, count, err);

	if (!rc)
		rc = read_params(&params, &secrets, err);
	if (!rc)
		rc = choose_hash(&kind, &params, err);
	if (!rc && opts.recursive)
		rc = print_sums_recursively(names, count, &kind, &params, err);
	else if (!rc)
		rc = (opts.check ? check_lists : print_sums)(names, count, &kind, &params, err);
	buffer_release(&secrets.key);
	buffer_release(&secrets.salt);
	buffer_release(&secrets.personal);
	return rc;
}

const struct command sum_command = {
	.name = "sum",
	.topic = TOPIC_HASHES,
	.summary = "Print or check the checksums of files",
	.usage = "[--hash=ALG] [--tag] [-r] [OPTION...] [FILE...]\n"
		 "[--hash=ALG] --check [OPTION...] [LIST...]",
	.description =
		"Hashes files in parallel and prints a line for each, in the format of\n"
		"sha256sum, sha1sum, md5sum and b2sum (whose default is blake2b-512). With no\n"
		"FILE, or for '-', it reads standard input.\n"
		"\n"
		"-r lists each directory's files, hidden ones too, in the byte order of their\n"
		"paths; with no FILE it takes '.'. Inside a directory it passes over symbolic\n"
		"links, special files, and the file that the list is redirected to.\n"
		"\n"
		"--check reads such lists. A tagged line names its own algorithm; others use\n"
		"--hash. Where the length can vary, each line's digest decides it. The exit\n"
		"status is 1 if a file differs or cannot be read, or if none was checked.\n"
		"\n"
		"--detect-collisions names each file that is part of a SHA-1 collision attack,\n"
		"prints no checksum for it, and exits with 1.\n"
		"\n"
		"The SipHash family and poly1305 need a key. A poly1305 key must never serve\n"
		"two messages.",
	.examples = "vcs sum --hash=blake3 --tag *.tar.gz >SUMS\n"
		    "vcs sum --check SUMS\n"
		    "vcs sum -r release >SUMS\n"
		    "# The same as b2sum -l 160\n"
		    "vcs sum --hash=blake2b --length=160 notes.txt\n"
		    "vcs sum --hash=siphash --key-file=secret.key notes.txt",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
