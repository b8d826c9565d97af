#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/support/command.h"
#include "cli/support/input.h"
#include "cli/support/output.h"
#include "cli/support/values.h"
#include "lib/file.h"
#include "lib/quote.h"
#include "objects/format/syntax/syntax.h"
#include "objects/repo/intake/intake.h"
#include "objects/store/spool.h"
#include "objects/worktree/attributes.h"

static struct {
	const struct vcs_hash *hash;
	const char *type;
	bool write;
	bool from_stdin;
	bool stdin_paths;
	bool literally;
	bool no_filters;
} opts = { .type = "blob" };

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .hash = &opts.hash,
	  .help = "use ALG (default: the repository's hash, or outside one sha256)" },
	{ 't', NULL, OPTION_TEXT, .text = &opts.type, .value_name = "TYPE",
	  .help = "blob (the default), tree, commit or tag" },
	{ 'w', NULL, OPTION_FLAG, .flag = &opts.write, .help = "store the object too" },
	{ 0, "stdin", OPTION_FLAG, .flag = &opts.from_stdin,
	  .help = "read an object from standard input, before any FILE" },
	{ 0, "stdin-paths", OPTION_FLAG, .flag = &opts.stdin_paths,
	  .help = "read the names of the files from standard input, one a line" },
	{ 0, "literally", OPTION_FLAG, .flag = &opts.literally,
	  .help = "do not check the syntax of a tree, commit or tag" },
	{ 0, "no-filters", OPTION_FLAG, .flag = &opts.no_filters,
	  .help = "take the bytes as they are, whatever attributes ask for" },
	{ 0 },
};

struct hasher {
	struct vcs_repo *repo; /* NULL where none is needed */
	const struct vcs_hash *hash;
	enum vcs_object_type type;
	struct intake *intake;
	struct attributes *attributes; /* NULL where they have no say */
	struct oid_list unprinted;
	struct buffer bytes;
};

struct hash_source {
	int fd;
	const char *name;
	bool is_named_file;
};

/* Attributes go by the path within the work tree, and for a file outside by its last part. */
static int check_attributes(const struct hasher *hasher, const struct hash_source *source,
			    const struct span *contents, struct vcs_error *err)
{
	const char *top = hasher->repo ? hasher->repo->work_tree : NULL;
	const char *slash = strrchr(source->name, '/');
	const char *path = slash ? slash + 1 : source->name;
	struct path parent, dir, whole;
	int rc;

	if (!hasher->attributes || !source->is_named_file)
		return 0;
	rc = path_parent(&parent, source->name, err);
	if (!rc)
		rc = path_resolve(&dir, parent.text, err);
	if (!rc)
		rc = path_join(&whole, dir.text, path, err);
	if (rc)
		return rc;
	if (top && string_starts_with(whole.text, top) && whole.text[strlen(top)] == '/')
		path = whole.text + strlen(top) + 1;
	return attributes_check(hasher->attributes, path, TO_REPOSITORY, contents, err);
}

static int hash_large_file(struct vcs_oid *id, struct hasher *hasher,
			   const struct hash_source *source, int fd, uint64_t size,
			   struct vcs_error *err)
{
	int rc = check_attributes(hasher, source, NULL, err);

	return rc ? rc : intake_file(id, hasher->intake, 0, fd, size, source->name, err);
}

/* The size is hashed first, so a long pipe goes to a file. Its start is in @hasher->bytes. */
static int hash_spooled(struct vcs_oid *id, struct hasher *hasher, const struct hash_source *source,
			struct vcs_error *err)
{
	struct spool spool = { 0 };
	int rc = spool_open(&spool, err);

	if (!rc)
		rc = spool_write(&spool, buffer_span(&hasher->bytes), err);
	if (!rc)
		rc = fd_stream(source->fd, source->name, spool_write, &spool, err);
	if (!rc)
		rc = hash_large_file(id, hasher, source, spool.fd, spool.size, err);
	spool_release(&spool);
	return rc;
}

static int hash_held(struct vcs_oid *id, struct hasher *hasher, const struct hash_source *source,
		     struct vcs_error *err)
{
	const struct object_job job = { hasher->type, buffer_span(&hasher->bytes), id };
	int rc = opts.literally ? 0 : syntax_require(hasher->type, job.body, hasher->hash, err);

	if (rc)
		return error_wrap(err, rc, "%s is not a valid %s (--literally takes it anyway)",
				  source->name, opts.type);
	rc = check_attributes(hasher, source, &job.body, err);
	if (rc)
		return rc;
	rc = intake_objects(hasher->intake, 0, &job, 1, err);
	return rc ? error_wrap(err, rc, "%s", source->name) : 0;
}

static int hash_source(struct vcs_oid *id, struct hasher *hasher, const struct hash_source *source,
		       struct vcs_error *err)
{
	bool is_blob = hasher->type == VCS_OBJECT_BLOB;
	struct buffer *bytes = &hasher->bytes;
	struct stat status;
	int rc, fd = source->fd;

	if (is_blob && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size > (off_t)OBJECT_STREAM_SIZE && !lseek(fd, 0, SEEK_CUR))
		return hash_large_file(id, hasher, source, fd, (uint64_t)status.st_size, err);
	buffer_clear(bytes);
	if (!buffer_reserve(bytes, OBJECT_STREAM_SIZE))
		return error_no_memory(err);
	rc = fd_read(&bytes->size, fd, bytes->data, OBJECT_STREAM_SIZE, source->name, err);
	if (!rc && bytes->size == OBJECT_STREAM_SIZE) {
		if (is_blob)
			return hash_spooled(id, hasher, source, err);
		rc = fd_read_all(bytes, fd, source->name, err);
	}
	return rc ? rc : hash_held(id, hasher, source, err);
}

static int add_source(struct hasher *hasher, struct hash_source source, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = hash_source(&id, hasher, &source, err);

	return rc ? rc : oid_list_add(&hasher->unprinted, &id, err);
}

static int add_file(struct hasher *hasher, const char *path, struct vcs_error *err)
{
	int rc, fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(err, "cannot open '%s'", path);
	rc = add_source(hasher, (struct hash_source){ fd, path, true }, err);
	close(fd);
	return rc;
}

/* Whoever reads an id may use it at once, so the tables must have it first. */
static int print_ids(struct hasher *hasher, struct vcs_error *err)
{
	size_t count = hasher->unprinted.count;
	struct vcs_error unpaired;
	int rc;

	if (!count)
		return 0;
	hasher->unprinted.count = 0;
	rc = intake_flush(&unpaired, hasher->intake, err);
	if (rc)
		return rc;
	if (unpaired.code)
		message_warning("%s", unpaired.message);
	for (size_t i = 0; i < count; i++)
		puts(oid_hex(&hasher->unprinted.ids[i], hasher->hash).text);
	return output_flush(err);
}

static int add_listed_file(void *hasher, char *line, struct vcs_error *err)
{
	struct buffer path = { 0 };
	int rc;

	if (*line != '"')
		return add_file(hasher, line, err);
	if (unquote_path(&path, span_of_string(line)))
		rc = buffer_check(&path, err);
	else
		rc = error_set(err, VCS_EINVALID, "badly quoted path: %s", line);
	if (!rc)
		rc = add_file(hasher, buffer_string(&path), err);
	buffer_release(&path);
	return rc;
}

static int answer_listed_file(void *hasher, char *line, struct vcs_error *err)
{
	int rc = add_listed_file(hasher, line, err);

	return rc ? rc : print_ids(hasher, err);
}

static int add_all(struct hasher *hasher, const struct arguments *args, struct vcs_error *err)
{
	struct stat status;
	bool may_converse = fstat(STDIN_FILENO, &status) || !S_ISREG(status.st_mode);
	int rc = 0;

	if (opts.stdin_paths)
		return input_each_line(may_converse ? answer_listed_file : add_listed_file, hasher,
				       err);
	if (opts.from_stdin)
		rc = add_source(hasher,
				(struct hash_source){ STDIN_FILENO, "standard input", false }, err);
	for (size_t i = 0; !rc && i < args->count; i++)
		rc = add_file(hasher, args->operands[i], err);
	return rc;
}

static int choose_hash(struct hasher *hasher, struct vcs_error *err)
{
	int rc;

	hasher->hash = opts.hash ? opts.hash : hash_sha256();
	if (opts.hash && !opts.write)
		return 0;
	rc = repo_discover(&hasher->repo, err);
	if (rc)
		return rc == VCS_ENOTFOUND && !opts.write ? 0 : rc;
	hasher->hash = hasher->repo->hash;
	if (opts.hash && opts.hash != hasher->hash)
		return error_set(
			err, VCS_EINVALID,
			"this repository stores %s objects, not %s; leave out -w or --hash",
			hasher->hash->name, opts.hash->name);
	return 0;
}

static int read_no_attributes(struct buffer *out, UNUSED void *context, UNUSED const char *path,
			      UNUSED struct vcs_error *err)
{
	buffer_clear(out);
	return 0;
}

static int open_hasher(struct hasher *hasher, bool has_files, struct vcs_error *err)
{
	const struct intake_options how = { .hash_only = !opts.write, .skip_sync = true };
	int rc = choose_hash(hasher, err);

	if (!rc && has_files && hasher->repo && hasher->type == VCS_OBJECT_BLOB && !opts.no_filters)
		rc = attributes_open(&hasher->attributes, hasher->repo,
				     hasher->repo->work_tree ? NULL : read_no_attributes, NULL,
				     err);
	return rc ? rc : intake_open(&hasher->intake, hasher->repo, hasher->hash, &how, err);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct hasher hasher = { 0 };
	int printed, rc = parse_object_type(&hasher.type, opts.type, err);

	if (!rc && opts.stdin_paths && (opts.from_stdin || args->count))
		rc = usage_error(err, "--stdin-paths goes with neither --stdin nor a FILE");
	if (!rc)
		rc = open_hasher(&hasher, opts.stdin_paths || args->count, err);
	if (!rc)
		rc = add_all(&hasher, args, err);
	/* As in git, the files before one that fails still count. */
	printed = print_ids(&hasher, rc ? NULL : err);
	buffer_release(&hasher.bytes);
	free(hasher.unprinted.ids);
	attributes_free(hasher.attributes);
	intake_free(hasher.intake);
	repo_free(hasher.repo);
	return rc ? rc : printed;
}

const struct command hash_object_command = {
	.name = "hash-object",
	.topic = TOPIC_PLUMBING,
	.summary = "Compute an object's id, and perhaps store it",
	.usage = "[-t TYPE] [-w] [OPTION...] (--stdin | FILE...)\n"
		 "[-t TYPE] [-w] [OPTION...] --stdin-paths",
	.description =
		"Prints the id that each file's bytes have as an object. Only -w needs a\n"
		"repository. Where attributes ask for a filter or line-end conversion, it stops.",
	.examples = "vcs hash-object -w README.md\n"
		    "echo hello | vcs hash-object --hash=blake2b --stdin",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
