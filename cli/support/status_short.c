#include "cli/support/status_text.h"
#include "lib/quote.h"

static void append_relative(struct buffer *out, const char *path, const char *prefix)
{
	size_t shared = 0, i = 0;

	for (; prefix[i] && prefix[i] == path[i]; i++)
		shared = prefix[i] == '/' ? i + 1 : shared;
	if (!path[i] && prefix[i] == '/') {
		prefix += i + 1;
		path += i;
	} else {
		prefix += shared;
		path += shared;
	}
	for (; *prefix; prefix++)
		buffer_append_string(out, *prefix == '/' ? "../" : "");
	buffer_append_string(out, *path || out->size ? path : "./");
}

void status_text_path(struct status_text *text, const char *path, bool quote_spaces)
{
	struct buffer relative = { 0 }, quoted = { 0 };
	const char *mark;

	append_relative(&relative, path, text->prefix);
	quote_path(&quoted, buffer_span(&relative), text->ascii_only);
	path = buffer_string(&quoted);
	mark = quote_spaces && *path != '"' && strchr(path, ' ') ? "\"" : "";
	buffer_printf(&text->out, "%s%s%s", mark, path, mark);
	text->out.failed = text->out.failed || relative.failed || quoted.failed;
	buffer_release(&relative);
	buffer_release(&quoted);
}

static void add_branch(struct status_text *text, const struct branch_status *branch)
{
	struct buffer *out = &text->out;

	buffer_printf(out, "## %s%s", oid_is_zero(&branch->tip) ? "No commits yet on " : "",
		      branch->name ? branch->name : "HEAD (no branch)");
	if (branch->upstream)
		buffer_printf(out, "...%s", branch->upstream);
	if (branch->upstream_is_gone)
		buffer_append_string(out, " [gone]");
	else if (branch->ahead && branch->behind)
		buffer_printf(out, " [ahead %zu, behind %zu]", branch->ahead, branch->behind);
	else if (branch->ahead || branch->behind)
		buffer_printf(out, " [%s %zu]", branch->ahead ? "ahead" : "behind",
			      branch->ahead + branch->behind);
	buffer_append_byte(out, text->nul_ended ? '\0' : '\n');
}

static void add_line(struct status_text *text, const struct status_change *change)
{
	char unstaged = change->codes[SIDE_UNSTAGED];

	if (!text->porcelain && change->submodule & SUBMODULE_NEW_COMMITS)
		unstaged = 'M';
	else if (!text->porcelain && change->submodule)
		unstaged = change->submodule & SUBMODULE_MODIFIED ? 'm' : '?';
	buffer_printf(&text->out, "%c%c ", change->codes[SIDE_STAGED], unstaged);
	if (text->nul_ended) {
		buffer_append(&text->out, change->path, strlen(change->path) + 1);
		if (change->from)
			buffer_append(&text->out, change->from, strlen(change->from) + 1);
		return;
	}
	if (change->from) {
		status_text_path(text, change->from, true);
		buffer_append_string(&text->out, " -> ");
	}
	status_text_path(text, change->path, true);
	buffer_append_byte(&text->out, '\n');
}

void status_text_short(struct status_text *text, const struct status *status,
		       const struct branch_status *branch)
{
	if (branch)
		add_branch(text, branch);
	for (size_t i = 0; i < status->count; i++)
		add_line(text, &status->changes[i]);
	for (size_t i = 0; i < status->untracked.count; i++)
		add_line(text, &(const struct status_change){ .path = status->untracked.items[i],
							      .codes = { '?', '?' } });
}
