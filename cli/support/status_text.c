#include "cli/support/status_text.h"

#include "lib/quote.h"
#include "objects/repo/advice.h"

static void status_text_path(struct status_text *text, const char *path, bool quote_spaces)
{
	struct buffer relative = { 0 }, quoted = { 0 };
	const char *mark;

	path_append_relative(&relative, path, text->prefix);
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

enum section {
	STAGED = SIDE_STAGED,
	UNSTAGED = SIDE_UNSTAGED,
	UNMERGED,
};

static bool is_in(const struct status_change *change, enum section section)
{
	if (section == UNMERGED)
		return change->in_conflict;
	return !change->in_conflict && change->codes[section] != ' ';
}

static bool has_any(const struct status *status, enum section section)
{
	for (size_t i = 0; i < status->count; i++)
		if (is_in(&status->changes[i], section))
			return true;
	return false;
}

static void add_hint(struct status_text *text, const char *hint)
{
	if (text->hints)
		buffer_printf(&text->out, "  (%s)\n", hint);
}

static void add_upstream(struct buffer *out, const struct branch_status *branch)
{
	size_t count = branch->ahead + branch->behind;
	const char *plural = count == 1 ? "" : "s";
	struct buffer inert = { 0 };
	const char *name;

	quote_inert(&inert, span_of_string(branch->upstream));
	name = buffer_string(&inert);
	if (branch->upstream_is_gone)
		buffer_printf(out, "Your branch is based on '%s', but the upstream is gone.\n",
			      name);
	else if (!count)
		buffer_printf(out, "Your branch is up to date with '%s'.\n", name);
	else if (!branch->behind)
		buffer_printf(out, "Your branch is ahead of '%s' by %zu commit%s.\n", name, count,
			      plural);
	else if (!branch->ahead)
		buffer_printf(
			out,
			"Your branch is behind '%s' by %zu commit%s, and can be fast-forwarded.\n",
			name, count, plural);
	else
		buffer_printf(out,
			      "Your branch and '%s' have diverged,\n"
			      "and have %zu and %zu different commits each, respectively.\n",
			      name, branch->ahead, branch->behind);
	buffer_append_byte(out, '\n');
	out->failed = out->failed || inert.failed;
	buffer_release(&inert);
}

static void add_operation(struct status_text *text, const struct vcs_hash *hash,
			  const char *operation, bool has_conflicts)
{
	if (strcmp(operation, "merge") != 0)
		buffer_printf(&text->out, "A `git %s` is in progress; finish it with %sgit.\n",
			      operation, advice_before_git(hash));
	else if (has_conflicts)
		buffer_append_string(&text->out, "You have unmerged paths.\n");
	else
		buffer_append_string(&text->out,
				     "All conflicts fixed but you are still merging.\n");
	buffer_append_byte(&text->out, '\n');
}

static const char *label_of(const struct status_change *change, enum section section)
{
	static const struct {
		const char *codes;
		const char *label;
	} labels[] = {
		{ "A", "new file:" },	    { "C", "copied:" },
		{ "D", "deleted:" },	    { "R", "renamed:" },
		{ "T", "typechange:" },	    { "DD", "both deleted:" },
		{ "AU", "added by us:" },   { "UD", "deleted by them:" },
		{ "UA", "added by them:" }, { "DU", "deleted by us:" },
		{ "AA", "both added:" },    { "UU", "both modified:" },
	};
	struct span codes = section == UNMERGED ? span_of(change->codes, SIDE_COUNT) :
						  span_of(&change->codes[section], 1);

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (span_is(codes, labels[i].codes))
			return labels[i].label;
	return "modified:";
}

static void add_submodule_changes(struct buffer *out, unsigned changes)
{
	static const char *const names[] = { "new commits", "modified content",
					     "untracked content" };
	const char *separator = " (";

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (changes & 1U << bit) {
			buffer_printf(out, "%s%s", separator, names[bit]);
			separator = ", ";
		}
	}
	buffer_append_byte(out, ')');
}

static void add_change(struct status_text *text, const struct status_change *change,
		       enum section section)
{
	buffer_printf(&text->out, section == UNMERGED ? "\t%-17s" : "\t%-12s",
		      label_of(change, section));
	if (section != UNMERGED && strchr("RC", change->codes[section])) {
		status_text_path(text, change->from, false);
		buffer_append_string(&text->out, " -> ");
	}
	status_text_path(text, change->path, false);
	if (section == UNSTAGED && change->submodule)
		add_submodule_changes(&text->out, change->submodule);
	buffer_append_byte(&text->out, '\n');
}

static void add_section(struct status_text *text, const struct status *status, enum section section)
{
	static const struct {
		const char *title;
		const char *hints[2];
	} sections[] = {
		[STAGED] = { "Changes to be committed",
			     { "use \"vcs commit -m <message>\" to record them" } },
		[UNSTAGED] = { "Changes not staged for commit",
			       { "use \"vcs add <file>...\" to update what will be committed",
				 "use \"vcs checkout -- <file>...\" to discard changes" } },
		[UNMERGED] = { "Unmerged paths",
			       { "use \"vcs add <file>...\" to mark resolution" } },
	};

	if (!has_any(status, section))
		return;
	buffer_printf(&text->out, "%s:\n", sections[section].title);
	for (size_t i = 0; i < ARRAY_SIZE(sections->hints) && sections[section].hints[i]; i++)
		add_hint(text, sections[section].hints[i]);
	for (size_t i = 0; i < status->count; i++)
		if (is_in(&status->changes[i], section))
			add_change(text, &status->changes[i], section);
	buffer_append_byte(&text->out, '\n');
}

static void add_untracked(struct status_text *text, const struct string_list *paths)
{
	buffer_append_string(&text->out, "Untracked files:\n");
	add_hint(text, "use \"vcs add <file>...\" to include in what will be committed");
	for (size_t i = 0; i < paths->count; i++) {
		buffer_append_byte(&text->out, '\t');
		status_text_path(text, paths->items[i], false);
		buffer_append_byte(&text->out, '\n');
	}
	buffer_append_byte(&text->out, '\n');
}

static void add_sentence(struct status_text *text, const char *sentence, const char *hint)
{
	buffer_append_string(&text->out, sentence);
	if (text->hints)
		buffer_printf(&text->out, " (%s)", hint);
	buffer_append_byte(&text->out, '\n');
}

static void add_why_not_committable(struct status_text *text, const struct status *status)
{
	if (status->count)
		add_sentence(text, "no changes added to commit",
			     "use \"vcs add\" and/or \"vcs commit -a\"");
	else if (status->untracked.count)
		add_sentence(text, "nothing added to commit but untracked files present",
			     "use \"vcs add\" to track");
	else if (status->unborn)
		add_sentence(text, "nothing to commit",
			     "create/copy files and use \"vcs add\" to track");
	else if (!text->lists_untracked)
		add_sentence(text, "nothing to commit", "use -u to show untracked files");
	else
		buffer_append_string(&text->out, "nothing to commit, working tree clean\n");
}

void status_text_long(struct status_text *text, const struct status *status,
		      const struct branch_status *branch, size_t digits)
{
	bool has_conflicts = has_any(status, UNMERGED);
	bool is_merging = branch->operation && !strcmp(branch->operation, "merge");
	bool committable = has_any(status, STAGED) || (is_merging && !has_conflicts);

	if (branch->name)
		buffer_printf(&text->out, "On branch %s\n", branch->name);
	else
		buffer_printf(&text->out, "HEAD detached at %.*s\n", (int)digits,
			      oid_hex(&branch->tip, status->tree.repo->hash).text);
	if (branch->upstream && !status->unborn)
		add_upstream(&text->out, branch);
	if (branch->operation)
		add_operation(text, status->tree.repo->hash, branch->operation, has_conflicts);
	if (status->unborn)
		buffer_append_string(&text->out, "\nNo commits yet\n\n");
	add_section(text, status, STAGED);
	add_section(text, status, UNMERGED);
	add_section(text, status, UNSTAGED);
	if (status->untracked.count)
		add_untracked(text, &status->untracked);
	if (!committable)
		add_why_not_committable(text, status);
	else if (!text->lists_untracked)
		add_sentence(text, "Untracked files not listed", "use -u to show them");
}
