#include <strings.h>

#include "cli/support/command.h"
#include "cli/support/date_text.h"
#include "cli/support/output.h"
#include "cli/support/view.h"
#include "lib/recode.h"
#include "objects/format/fields.h"
#include "objects/repo/refs/refs.h"
#include "objects/repo/work_trees.h"
#include "objects/revision/history.h"
#include "objects/worktree/commit/message.h"

#define TAB_WIDTH 8

/* Without the white space at its end. */
static bool take_trimmed_line(struct span *line, struct span *in)
{
	if (!cursor_take_line(line, in))
		return false;
	while (line->size && strchr(" \t\r", line->data[line->size - 1]))
		line->size--;
	return true;
}

/* From the first line that is not blank to a NUL or the end. */
static struct span shown_part(struct span message)
{
	struct span rest, line;

	if (cursor_take_until(&line, &message, '\0'))
		message = line;
	for (rest = message; take_trimmed_line(&line, &rest) && !line.size;)
		message = rest;
	return message;
}

/* The "Author:" and "Date:" lines, or nothing if @author has no address. */
static void commit_text_author(struct buffer *out, struct span author,
			       const struct date_format *dates)
{
	struct identity who;

	if (!identity_parse(&who, author))
		return;
	buffer_printf(out, "Author: %.*s <%.*s>\nDate:   ", SPAN_ARG(who.name),
		      SPAN_ARG(who.email));
	date_text(out, &who, dates);
	buffer_append_byte(out, '\n');
}

static void append_expanded(struct buffer *out, struct span line)
{
	size_t column = 0;

	for (size_t i = 0; i < line.size; i++) {
		size_t width = (line.data[i] & 0xc0) != 0x80;

		if (line.data[i] == '\t') {
			width = TAB_WIDTH - column % TAB_WIDTH;
			buffer_printf(out, "%*s", (int)width, "");
		} else {
			buffer_append_byte(out, line.data[i]);
		}
		column += width;
	}
}

/* A blank line and the indented message, or nothing if that is empty. */
static void commit_text_message(struct buffer *out, struct span message)
{
	struct span rest = shown_part(message), line;
	size_t end = out->size;

	buffer_append_byte(out, '\n');
	while (take_trimmed_line(&line, &rest)) {
		buffer_append_string(out, "    ");
		append_expanded(out, line);
		buffer_append_byte(out, '\n');
		end = line.size ? out->size : end;
	}
	out->size = end;
}

static struct {
	const struct vcs_hash *as;
	bool oneline;
	bool all;
	uint64_t max_count;
} opts = { .max_count = UINT64_MAX };

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "print ids under ALG, which needs a table" },
	{ 0, "oneline", OPTION_FLAG, .flag = &opts.oneline,
	  .help = "print a short id and the subject" },
	{ 'n', "max-count", OPTION_NUMBER, .number = &opts.max_count, .is_digits = true,
	  .help = "stop after N commits; -N works too" },
	{ 0, "all", OPTION_FLAG, .flag = &opts.all,
	  .help = "start from every ref and every work tree's HEAD" },
	{ 0 },
};

struct log {
	struct view view;
	struct history *history;
	struct buffer text;
	struct date_format dates;
	const char *encoding; /* of the output; empty leaves each commit as it is */
	struct buffer recoded;
};

static int read_settings(struct log *log, struct vcs_error *err)
{
	const struct config *config = log->view.repo->config;
	const char *dates = "default";
	int rc = config_get_string(&dates, config, "log.date", err);

	if (!rc && !date_format_parse(&log->dates, dates)) {
		rc = error_set(
			err, VCS_EINVALID,
			"'%s' is no date format; try iso, rfc, short, relative or format:PATTERN",
			dates);
		return config_entry_blame(config_find(config, "log.date"), rc, err);
	}
	log->encoding = "UTF-8";
	if (!rc)
		rc = config_get_string(&log->encoding, config, "i18n.commitEncoding", err);
	return rc ? rc : config_get_string(&log->encoding, config, "i18n.logOutputEncoding", err);
}

static int add_revision(struct log *log, const char *text, bool excluded, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = revision_parse(&id, &log->view.parser, *text ? text : "HEAD", err);

	if (!rc)
		rc = revision_peel(&id, &log->view.parser, VCS_OBJECT_COMMIT, err);
	return rc ? rc : history_add(log->history, &id, excluded, err);
}

static int add_range(struct log *log, char *text, struct vcs_error *err)
{
	char *dots = strstr(text, "..");
	int rc;

	if (!dots)
		return add_revision(log, text + (*text == '^'), *text == '^', err);
	if (dots[2] == '.')
		return usage_error(err, "'%s': A...B is not supported; try A..B", text);
	*dots = '\0';
	rc = add_revision(log, text, true, err);
	return rc ? rc : add_revision(log, dots + 2, false, err);
}

/* An unborn branch and a tag of a blob have no history, which is no fault. */
static int add_if_commit(struct log *log, const char *name, struct vcs_error *err)
{
	struct object_info info;
	struct vcs_oid id;
	int rc = refs_resolve(&id, log->view.repo, name, err);

	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = revision_peel(&id, &log->view.parser, VCS_OBJECT_NONE, err);
	if (!rc)
		rc = odb_read_info(&info, &log->view.parser.reader, &id, err);
	return rc || info.type != VCS_OBJECT_COMMIT ? rc :
						      history_add(log->history, &id, false, err);
}

static int add_all(struct log *log, struct vcs_error *err)
{
	struct string_list work_trees = { 0 };
	struct ref_list refs = { 0 };
	struct path head;
	int rc = refs_list(&refs, log->view.repo, err);

	for (size_t i = 0; !rc && i < refs.count; i++)
		rc = add_if_commit(log, refs.refs[i].name, err);
	ref_list_release(&refs);
	if (!rc)
		rc = add_if_commit(log, "HEAD", err);
	if (!rc)
		rc = work_tree_prefixes(&work_trees, log->view.repo->common_dir, err);
	for (size_t i = 0; !rc && i < work_trees.count; i++) {
		rc = path_format(&head, err, "%sHEAD", i ? work_trees.items[i] : "main-worktree/");
		if (!rc)
			rc = add_if_commit(log, head.text, err);
	}
	string_list_release(&work_trees);
	return rc;
}

static int append_id(struct log *log, const struct vcs_oid *id, bool abbreviated,
		     struct vcs_error *err)
{
	struct view *view = &log->view;
	size_t digits = OID_MAX_HEX_SIZE;
	struct vcs_oid shown;
	int rc = view_id(&shown, view, id, err);

	if (!rc && abbreviated)
		rc = revision_abbreviate(&digits, view->repo, view->hash, &shown, 0, err);
	if (!rc)
		buffer_printf(&log->text, "%.*s", (int)digits, oid_hex(&shown, view->hash).text);
	return rc;
}

static int append_in_full(struct log *log, const struct vcs_oid *id, struct commit_fields *commit,
			  struct vcs_error *err)
{
	struct vcs_oid parent;
	int rc;

	buffer_append_string(&log->text, "commit ");
	rc = append_id(log, id, false, err);
	if (commit->parent_count > 1 && !history_is_cut_at(log->history, id)) {
		buffer_append_string(&log->text, "\nMerge:");
		while (!rc && cursor_take_parent(&parent, &commit->parents, log->view.repo->hash)) {
			buffer_append_byte(&log->text, ' ');
			rc = append_id(log, &parent, true, err);
		}
	}
	buffer_append_byte(&log->text, '\n');
	commit_text_author(&log->text, commit->author, &log->dates);
	commit_text_message(&log->text, commit->message);
	return rc;
}

/* git takes these spellings too, which not every iconv does. */
static const char *iconv_name(const char *encoding)
{
	if (encoding_is_utf8(span_of_string(encoding)))
		return "UTF-8";
	return strcasecmp(encoding, "latin-1") ? encoding : "ISO-8859-1";
}

/* As in git, a commit is converted whole or else shown as it is. */
static int recode_commit(struct commit_fields *commit, struct log *log, struct vcs_error *err)
{
	struct span body = buffer_span(&log->view.body), before_nul;
	const char *from, *to = iconv_name(log->encoding);
	struct commit_fields recoded;
	char name[64] = "";

	if (!*log->encoding || commit->encoding.size >= sizeof(name))
		return 0;
	if (commit->encoding.size)
		memcpy(name, commit->encoding.data, commit->encoding.size);
	from = iconv_name(name);
	if (!strcasecmp(from, to))
		return 0;
	if (cursor_take_until(&before_nul, &body, '\0'))
		body = before_nul;
	if (recode(&log->recoded, body, from, to) &&
	    !commit_parse(&recoded, buffer_span(&log->recoded), log->view.repo->hash, NULL))
		*commit = recoded;
	return buffer_check(&log->recoded, err);
}

static int print_commit(struct log *log, const struct vcs_oid *id, struct vcs_error *err)
{
	struct view *view = &log->view;
	struct commit_fields commit;
	enum vcs_object_type type;
	int rc = odb_read(&view->body, &type, &view->parser.reader, id, err);

	if (!rc)
		rc = commit_parse(&commit, buffer_span(&view->body), view->repo->hash, err);
	if (!rc)
		rc = recode_commit(&commit, log, err);
	if (rc || !opts.oneline)
		return rc ? rc : append_in_full(log, id, &commit, err);
	rc = append_id(log, id, true, err);
	buffer_append_byte(&log->text, ' ');
	message_subject(&log->text, commit.message);
	buffer_append_byte(&log->text, '\n');
	return rc;
}

static int print_history(struct log *log, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = 0;

	for (uint64_t shown = 0; !rc && shown < opts.max_count; shown++) {
		rc = history_next(&id, log->history, err);
		if (rc || oid_is_zero(&id))
			break;
		buffer_append_string(&log->text, shown && !opts.oneline ? "\n" : "");
		rc = print_commit(log, &id, err);
		if (!rc)
			rc = output_buffer(&log->text, err);
	}
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct log log = { 0 };
	int rc =
		args->before_dashes < args->count ? usage_error(err, "paths are not supported") : 0;

	if (!rc)
		rc = view_open(&log.view, opts.as, err);
	if (!rc)
		rc = read_settings(&log, err);
	if (!rc)
		rc = history_open(&log.history, log.view.repo, err);
	if (!rc && opts.all)
		rc = add_all(&log, err);
	else if (!rc && !args->count)
		rc = add_revision(&log, "HEAD", false, err);
	for (size_t i = 0; !rc && i < args->count; i++)
		rc = add_range(&log, args->operands[i], err);
	if (!rc)
		rc = print_history(&log, err);
	buffer_release(&log.text);
	buffer_release(&log.recoded);
	history_free(log.history);
	view_release(&log.view);
	return rc;
}

const struct command log_command = {
	.name = "log",
	.topic = TOPIC_EVERYDAY,
	.summary = "Show the history, under any hash",
	.usage = "[--oneline] [-n N] [--as=ALG] [--all] [REV | ^REV | A..B]...",
	.description =
		"Shows the commits that each REV reaches, or HEAD, newest first, as git does.\n"
		"^REV leaves out what REV reaches, and A..B is ^A B. Notes, the mailmap and\n"
		"replace refs are not applied. log.date and i18n.logOutputEncoding are obeyed.",
	.examples = "vcs log --oneline -10\n"
		    "# With the ids that the commits had before a conversion\n"
		    "vcs log --as=sha1 v1.0..main",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = ANY_NUMBER,
	.run = run,
};
