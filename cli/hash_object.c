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
#include "objects/repo/repo.h"
#include "objects/store/odb_write.h"

#define CHUNK_SIZE (128 * KIB)

static struct {
	const struct vcs_hash *hash;
	const char *type;
	bool write;
	bool from_stdin;
	bool stdin_paths;
	bool literally;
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
	{ 0 },
};

struct hasher {
	struct vcs_repo *repo; /* NULL where none is needed */
	const struct vcs_hash *hash;
	enum vcs_object_type type;
	struct odb_writer writer;
	struct buffer bytes;
};

/* Replaces @out with the next @limit bytes, or fewer at the end. */
static int read_up_to(struct buffer *out, int fd, size_t limit, const char *name,
		      struct vcs_error *err)
{
	buffer_clear(out);
	if (!buffer_reserve(out, limit))
		return error_no_memory(err);
	return fd_read(&out->size, fd, out->data, limit, name, err);
}

static int seek_to(int fd, off_t offset, const char *name, struct vcs_error *err)
{
	return lseek(fd, offset, SEEK_SET) < 0 ? error_from_errno(err, "cannot seek in %s", name) :
						 0;
}

/* For a blob that is the rest of a regular file, from @start on. */
static int hash_stream(struct vcs_oid *id, struct hasher *hasher, int fd, off_t start,
		       uint64_t size, const char *name, struct vcs_error *err)
{
	struct object_info info = { VCS_OBJECT_BLOB, size };
	struct hash_state state;
	uint64_t seen = 0;
	int rc = seek_to(fd, start, name, err);

	object_id_begin(&state, hasher->hash, info.type, size);
	while (!rc && seen <= size) {
		rc = read_up_to(&hasher->bytes, fd, CHUNK_SIZE, name, err);
		if (rc || !hasher->bytes.size)
			break;
		hash_update(&state, hasher->bytes.data, hasher->bytes.size);
		seen += hasher->bytes.size;
	}
	*id = object_id_end(&state);
	if (!rc && seen != size)
		rc = error_set(err, VCS_ECONFLICT, "%s changed while it was read; try again", name);
	if (rc || !opts.write)
		return rc;
	rc = seek_to(fd, start, name, err);
	return rc ? rc : odb_write_fd(&hasher->writer, id, info, fd, name, err);
}

/* The size is hashed first, so a long pipe goes to a file. Its start is in @hasher->bytes. */
static int hash_spooled(struct vcs_oid *id, struct hasher *hasher, int fd, const char *name,
			struct vcs_error *err)
{
	const char *dir = getenv("TMPDIR");
	struct buffer *chunk = &hasher->bytes;
	struct path path;
	uint64_t size = 0;
	int spool, rc = path_join(&path, dir && *dir ? dir : "/tmp", "vcs-XXXXXX", err);

	if (rc)
		return rc;
	spool = mkstemp(path.text);
	if (spool < 0)
		return error_from_errno(err, "cannot create %s", path.text);
	unlink(path.text);
	while (!rc && chunk->size) {
		size += chunk->size;
		rc = fd_write(spool, chunk->data, chunk->size, path.text, err);
		if (!rc)
			rc = read_up_to(chunk, fd, CHUNK_SIZE, name, err);
	}
	if (!rc)
		rc = hash_stream(id, hasher, spool, 0, size, name, err);
	close(spool);
	return rc;
}

static int check_syntax(const struct hasher *hasher, struct span body, struct vcs_error *err)
{
	enum syntax_problem problem;
	uint64_t problems = 0;
	int rc = syntax_check(&problems, hasher->type, body, hasher->hash, true, err);

	while (!rc && syntax_take_problem(&problem, &problems))
		if (syntax_problem_severity(problem, true) == SEVERITY_ERROR)
			rc = error_set(err, VCS_EINVALID, "%s: %s", syntax_problem_name(problem),
				       syntax_problem_text(problem));
	return rc;
}

static int hash_held(struct vcs_oid *id, struct hasher *hasher, const char *name,
		     struct vcs_error *err)
{
	struct span body = buffer_span(&hasher->bytes);
	int rc = opts.literally ? 0 : check_syntax(hasher, body, err);

	if (rc)
		return error_wrap(err, rc, "%s is not a valid %s (--literally takes it anyway)",
				  name, opts.type);
	*id = object_id(hasher->hash, hasher->type, body);
	return opts.write ? odb_write(&hasher->writer, id, hasher->type, body, err) : 0;
}

static int hash_fd(struct vcs_oid *id, struct hasher *hasher, int fd, const char *name,
		   struct vcs_error *err)
{
	bool is_blob = hasher->type == VCS_OBJECT_BLOB;
	off_t start = lseek(fd, 0, SEEK_CUR);
	struct stat status;
	int rc;

	if (is_blob && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size - start > (off_t)OBJECT_STREAM_SIZE)
		return hash_stream(id, hasher, fd, start, (uint64_t)(status.st_size - start), name,
				   err);
	rc = read_up_to(&hasher->bytes, fd, OBJECT_STREAM_SIZE, name, err);
	if (!rc && hasher->bytes.size == OBJECT_STREAM_SIZE) {
		if (is_blob)
			return hash_spooled(id, hasher, fd, name, err);
		rc = fd_read_all(&hasher->bytes, fd, name, err);
	}
	return rc ? rc : hash_held(id, hasher, name, err);
}

static int print_id(struct hasher *hasher, int fd, const char *name, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = hash_fd(&id, hasher, fd, name, err);

	if (rc)
		return rc;
	puts(oid_hex(&id, hasher->hash).text);
	return output_flush(err);
}

static int print_file_id(struct hasher *hasher, const char *path, struct vcs_error *err)
{
	int rc, fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(err, "cannot open '%s'", path);
	rc = print_id(hasher, fd, path, err);
	close(fd);
	return rc;
}

static int print_listed_id(void *hasher, char *line, struct vcs_error *err)
{
	struct buffer path = { 0 };
	int rc;

	if (*line != '"')
		return print_file_id(hasher, line, err);
	if (unquote_path(&path, span_of_string(line)))
		rc = buffer_check(&path, err);
	else
		rc = error_set(err, VCS_EINVALID, "badly quoted path: %s", line);
	if (!rc)
		rc = print_file_id(hasher, buffer_string(&path), err);
	buffer_release(&path);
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
	hasher->writer.odb = hasher->repo->odb;
	if (opts.hash && opts.hash != hasher->hash)
		return error_set(
			err, VCS_EINVALID,
			"this repository stores %s objects, not %s; leave out -w or --hash",
			hasher->hash->name, opts.hash->name);
	return 0;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct hasher hasher = { 0 };
	int rc = parse_object_type(&hasher.type, opts.type, err);

	if (!rc && opts.stdin_paths && (opts.from_stdin || args->count))
		rc = usage_error(err, "--stdin-paths goes with neither --stdin nor a FILE");
	if (!rc)
		rc = choose_hash(&hasher, err);
	if (!rc && opts.from_stdin)
		rc = print_id(&hasher, STDIN_FILENO, "standard input", err);
	if (!rc && opts.stdin_paths)
		rc = input_each_line(print_listed_id, &hasher, err);
	for (size_t i = 0; !rc && i < args->count; i++)
		rc = print_file_id(&hasher, args->operands[i], err);
	buffer_release(&hasher.bytes);
	odb_writer_release(&hasher.writer);
	repo_free(hasher.repo);
	return rc;
}

const struct command hash_object_command = {
	.name = "hash-object",
	.topic = TOPIC_PLUMBING,
	.summary = "Compute an object's id, and perhaps store it",
	.usage = "[-t TYPE] [-w] [OPTION...] (--stdin | FILE...)\n"
		 "[-t TYPE] [-w] [OPTION...] --stdin-paths",
	.description = "Prints the id that each file's bytes have as an object. Only -w needs a\n"
		       "repository. No filter or line-end conversion is applied.",
	.examples = "vcs hash-object -w README.md\n"
		    "echo hello | vcs hash-object --hash=blake2b --stdin",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
