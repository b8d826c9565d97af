#include "objects/convert/state/id_file.h"

#include <stdlib.h>

#include "lib/small_file.h"
#include "objects/repo/hashed_files.h"

/* Far more than share the seven or more digits that git writes. */
#define MAX_CANDIDATES 64

struct id_mention {
	struct span written; /* within the text */
	struct vcs_oid id;
};

struct id_file_scanner {
	struct id_file *file;
	struct convert_report *report;
	const struct vcs_repo *repo;
	struct odb_reader reader;
};

typedef int line_scanner(struct id_file_scanner *scanner, struct span line, struct vcs_error *err);

static bool take_word(struct span *out, struct span *in)
{
	size_t size = 0;

	while (in->size && in->data[0] <= ' ')
		cursor_skip(in, 1);
	while (size < in->size && in->data[size] > ' ')
		size++;
	return size && cursor_take(out, in, size);
}

static int add_mention(struct id_file *file, struct span written, const struct vcs_oid *id,
		       struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(file->mentions, file->capacity, file->count + 1, err);

	if (!rc)
		file->mentions[file->count++] = (struct id_mention){ written, *id };
	return rc;
}

/* An id opens each line; FETCH_HEAD has more after it. */
static int scan_pseudoref(struct id_file_scanner *scanner, struct span line, struct vcs_error *err)
{
	struct vcs_oid id;
	struct span word;

	if (!take_word(&word, &line) || !oid_parse(&id, word, scanner->repo->hash))
		return 0;
	return add_mention(scanner->file, word, &id, err);
}

/* A commit and its parents. */
static int scan_graft(struct id_file_scanner *scanner, struct span line, struct vcs_error *err)
{
	struct vcs_oid id;
	struct span word;
	int rc = 0;

	while (!rc && take_word(&word, &line) && oid_parse(&id, word, scanner->repo->hash))
		rc = add_mention(scanner->file, word, &id, err);
	return rc;
}

/* Leaves in @found the commits whose ids start with @prefix. */
static int find_commits(struct oid_list *found, struct odb_reader *reader,
			const struct oid_prefix *prefix, struct vcs_error *err)
{
	int rc = odb_find_prefix(found, reader->odb, prefix, MAX_CANDIDATES, err);
	size_t commits = 0;

	for (size_t i = 0; !rc && i < found->count; i++) {
		struct object_info info;

		rc = odb_read_info(&info, reader, &found->ids[i], err);
		if (!rc && info.type == VCS_OBJECT_COMMIT)
			found->ids[commits++] = found->ids[i];
	}
	found->count = commits;
	return rc;
}

/* "pick 1a2b3c4 Subject". The id is written back in full, so that it cannot become ambiguous. */
static int scan_command(struct id_file_scanner *scanner, struct span line, struct vcs_error *err)
{
	struct oid_list found = { 0 };
	struct span command, word;
	struct oid_prefix prefix;
	int rc;

	if (!take_word(&command, &line) ||
	    !(span_is(command, "pick") || span_is(command, "p") || span_is(command, "revert")) ||
	    !take_word(&word, &line) || !oid_prefix_parse(&prefix, word))
		return 0;
	rc = find_commits(&found, &scanner->reader, &prefix, err);
	if (!rc && found.count == 1)
		rc = add_mention(scanner->file, word, found.ids, err);
	else if (!rc)
		rc = report_warn(
			scanner->report, err,
			"%s: %.*s names no single commit and is left as it is; correct that line before going on",
			scanner->file->name, SPAN_ARG(word));
	free(found.ids);
	return rc;
}

static line_scanner *choose_scanner(const char *name)
{
	if (string_ends_with(name, SEQUENCER_TODO))
		return scan_command;
	return strcmp(name, GRAFTS) != 0 ? scan_pseudoref : scan_graft;
}

int id_file_read(struct id_file *out, struct convert_report *report, struct roots *roots,
		 const char *name, struct vcs_error *err)
{
	const struct vcs_repo *repo = roots->job->input.source;
	struct id_file_scanner scanner = { out, report, repo, { .odb = repo->odb } };
	line_scanner *scan = choose_scanner(name);
	struct span text, line;
	struct path path;
	int rc = path_join(&path, repo->common_dir, name, err);

	out->name = name;
	if (!rc)
		rc = file_read(&out->text, path.text, err);
	text = buffer_span(&out->text);
	while (!rc && cursor_take_line(&line, &text))
		rc = scan(&scanner, line, err);
	for (size_t i = 0; !rc && i < out->count; i++)
		rc = roots_add_optional(roots, &out->mentions[i].id, name, err);
	odb_reader_release(&scanner.reader);
	return rc;
}

int id_file_write(const struct id_file *file, const struct job *job, const char *dir,
		  struct vcs_error *err)
{
	struct span rest = buffer_span(&file->text);
	struct buffer text = { 0 };
	int rc;

	for (size_t i = 0; i < file->count; i++) {
		const struct id_mention *mention = &file->mentions[i];
		size_t before = (size_t)(mention->written.data - rest.data);
		struct vcs_oid id = find_id_or_pad(job, &mention->id);

		buffer_append(&text, rest.data, before);
		buffer_append_string(&text, oid_hex(&id, job->input.options->hash).text);
		cursor_skip(&rest, before + mention->written.size);
	}
	buffer_append_span(&text, rest);
	rc = file_put_buffer(dir, file->name, &text, err);
	buffer_release(&text);
	return rc;
}

void id_file_release(struct id_file *file)
{
	buffer_release(&file->text);
	free(file->mentions);
	*file = (struct id_file){ 0 };
}
