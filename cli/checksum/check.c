#include "cli/checksum/check.h"

#include <stdlib.h>

#include "cli/checksum/files.h"
#include "cli/support/human.h"
#include "cli/support/message.h"
#include "lib/file.h"

struct list_check {
	const struct check_options *options;
	const char *list_name;
	bool stdin_taken;

	struct sum_file *files;
	size_t count;
	size_t capacity;

	size_t malformed;
	size_t unreadable;
	size_t mismatched;
	size_t attacks;
	size_t matched;
};

static void note_malformed(struct list_check *check, size_t line_number, const char *problem)
{
	bool first = !check->malformed++;

	if (!check->options->status && (first || check->options->warn))
		message_warning("%s: line %zu: %s", check->list_name, line_number, problem);
}

static int add_file(struct list_check *check, const struct list_line *line, size_t line_number,
		    struct vcs_error *err)
{
	struct buffer name = { 0 };
	struct hash_state state;
	struct sum_file *file;
	int rc;

	/* Passing over such a line would let an unkeyed one stand in for a keyed one. */
	if (sum_start(&state, &line->sum, check->options->params, err))
		return error_wrap(err, STATUS_USAGE, "%s: line %zu", check->list_name, line_number);
	rc = ARRAY_RESERVE(check->files, check->capacity, check->count + 1, err);
	if (rc)
		return rc;
	list_append_name(&name, line);
	file = &check->files[check->count++];
	*file = (struct sum_file){ buffer_detach(&name), line->sum };
	return file->name ? 0 : error_no_memory(err);
}

static int read_list(struct list_check *check, const char *path, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc = file_read_input(&text, path, err);
	struct list_reader reader = { .rest = buffer_span(&text),
				      .algorithm = check->options->algorithm,
				      .zero = check->options->zero };
	struct list_line line;

	while (!rc && list_next(&line, &reader)) {
		if (!line.problem && check->stdin_taken && span_is(line.name, "-"))
			line.problem = "it names standard input, which is already in use";
		if (line.problem)
			note_malformed(check, reader.line_number, line.problem);
		else
			rc = add_file(check, &line, reader.line_number, err);
	}
	buffer_release(&text);
	return rc;
}

/* Takes the same time wherever they differ, as a keyed digest is a secret. */
static bool same_digest(const struct checksum *a, const struct checksum *b)
{
	unsigned difference = 0;

	for (size_t i = 0; i < a->size; i++)
		difference |= a->digest[i] ^ b->digest[i];
	return !difference;
}

static void judge(void *context, struct buffer *out, const struct sum_file *file,
		  const struct sum_result *result)
{
	struct list_check *check = context;
	const char *verdict;

	if (result->rc == VCS_ENOTFOUND && check->options->ignore_missing)
		return;
	if (result->rc == VCS_ECONFLICT) {
		message_error("%s", result->failure);
		check->attacks++;
		verdict = "FAILED";
	} else if (result->rc) {
		message_error("%s", result->failure);
		check->unreadable++;
		verdict = "FAILED open or read";
	} else if (!same_digest(&file->sum, &result->sum)) {
		check->mismatched++;
		verdict = "FAILED";
	} else {
		check->matched++;
		verdict = check->options->quiet ? NULL : "OK";
	}
	if (verdict && !check->options->status)
		list_append_verdict(out, file->name, verdict);
}

static void print_summary(const struct list_check *check)
{
	const char *list = check->list_name;

	if (check->malformed)
		message_warning("%s: %zu line%s improperly formatted", list, check->malformed,
				check->malformed == 1 ? " is" : "s are");
	if (check->unreadable)
		message_warning("%s: %zu listed file%s could not be read", list, check->unreadable,
				plural(check->unreadable));
	if (check->mismatched)
		message_warning("%s: %zu computed checksum%s did NOT match", list,
				check->mismatched, plural(check->mismatched));
	if (check->options->ignore_missing && !check->matched)
		message_error("%s: no file was verified", list);
}

static int conclude(const struct list_check *check)
{
	if (!check->options->status)
		print_summary(check);
	if (!check->matched || check->unreadable || check->mismatched || check->attacks)
		return STATUS_NO;
	return check->malformed && check->options->strict ? STATUS_NO : 0;
}

int check_list(const char *path, const struct check_options *options, struct vcs_error *err)
{
	struct list_check check = {
		.options = options,
		.list_name = names_stdin(path) ? "standard input" : path,
		.stdin_taken = names_stdin(path) || options->stdin_holds_key,
	};
	struct vcs_error failure;
	int rc = read_list(&check, path, &failure);

	if (!rc && !check.count)
		rc = error_set(&failure, VCS_EINVALID,
			       "%s: no properly formatted checksum lines found", check.list_name);
	if (rc == STATUS_USAGE) {
		*err = failure;
	} else if (rc) {
		message_error("%s", failure.message);
		rc = STATUS_NO;
	} else {
		struct sum_job job = {
			check.files, check.count, options->threads,	     options->params,
			judge,	     &check,	  options->detect_collisions
		};

		rc = sum_files(&job, err);
	}
	if (!rc)
		rc = conclude(&check);
	for (size_t i = 0; i < check.count; i++)
		free(check.files[i].name);
	free(check.files);
	return rc;
}
