#include "objects/worktree/ignore.h"

#include <stdlib.h>

/* Spaces at the end do not count, unless a backslash protects them. */
static struct span without_trailing_spaces(struct span line)
{
	size_t kept = 0;

	for (size_t i = 0; i < line.size; i++) {
		if (line.data[i] == ' ')
			continue;
		i += line.data[i] == '\\' && i + 1 < line.size;
		kept = i + 1;
	}
	return span_of(line.data, kept);
}

int ignore_parse(struct ignore_rules *rules, struct span text, size_t base_size,
		 struct vcs_error *err)
{
	struct span line;
	int rc = 0;

	text_check_mark(&text);
	while (!rc && cursor_take_pattern_line(&line, &text)) {
		rc = ARRAY_RESERVE(rules->patterns, rules->capacity, rules->count + 1, err);
		if (!rc)
			rc = pattern_parse(&rules->patterns[rules->count],
					   without_trailing_spaces(line), base_size, err);
		rules->count += !rc;
	}
	return rc;
}

/* A return that ends a name or a bracket is meant: macOS has files called "Icon\r". */
static bool has_only_returns_for_line_ends(struct span text)
{
	struct span line;

	if (text.size && memchr(text.data, '\n', text.size))
		return false;
	while (cursor_take_until(&line, &text, '\r'))
		if (text.size && text.data[0] != '\r' && text.data[0] != ']')
			return true;
	return false;
}

/* The first line that is UTF-16, or 0. PowerShell's >> appends such lines to any file. */
static size_t find_utf16(struct span text)
{
	struct span line;

	if (text_check_mark(&text))
		return 1;
	for (size_t number = 1; cursor_take_line(&line, &text); number++)
		if (line.size && memchr(line.data, '\0', line.size))
			return number;
	return 0;
}

static int add_file(struct ignore_rules *rules, const char *path, bool in_tree, size_t base_size,
		    struct vcs_error *err)
{
	int rc = pattern_file_read(&rules->text, path, in_tree, err);
	size_t line = rc ? 0 : find_utf16(buffer_span(&rules->text));

	/* Read as bytes it would match nothing, and what was meant to be ignored would be added. */
	if (line)
		return error_set(err, VCS_EINVALID,
				 "%s, line %zu: the file is UTF-16; save it as UTF-8", path, line);
	if (!rc && has_only_returns_for_line_ends(buffer_span(&rules->text)))
		return error_set(
			err, VCS_EINVALID,
			"%s, line 1: lines end in a bare carriage return; save it with LF or CRLF",
			path);
	return rc ? rc : ignore_parse(rules, buffer_span(&rules->text), base_size, err);
}

int ignore_open(struct ignore_rules *rules, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct path path;
	int rc = config_get_bool(&rules->ignore_case, repo->config, "core.ignoreCase", err);

	if (!rc)
		rc = pattern_user_file(&path, repo->config, "core.excludesFile", "ignore", err);
	if (!rc)
		rc = add_file(rules, path.text, false, 0, err);
	if (!rc)
		rc = path_join(&path, repo->common_dir, "info/exclude", err);
	return rc ? rc : add_file(rules, path.text, false, 0, err);
}

int ignore_enter(struct ignore_rules *rules, const char *work_tree, const char *dir,
		 struct vcs_error *err)
{
	struct path path;
	int rc = path_format(&path, err, "%s/%s.gitignore", work_tree, dir);

	return rc ? rc : add_file(rules, path.text, true, strlen(dir), err);
}

void ignore_leave(struct ignore_rules *rules, size_t count)
{
	while (rules->count > count)
		free(rules->patterns[--rules->count].glob);
}

bool ignore_matches(const struct ignore_rules *rules, const char *path, bool is_directory)
{
	for (size_t i = rules->count; i--;)
		if (pattern_matches(&rules->patterns[i], path, is_directory, rules->ignore_case))
			return !rules->patterns[i].negated;
	return false;
}

void ignore_release(struct ignore_rules *rules)
{
	ignore_leave(rules, 0);
	free(rules->patterns);
	buffer_release(&rules->text);
	*rules = (struct ignore_rules){ 0 };
}
