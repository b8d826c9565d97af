#include "objects/convert/advice/checks.h"

#include "lib/dir_tree.h"
#include "objects/repo/locate.h"

/* Anything larger is a program rather than a script. */
#define MAX_SCRIPT_SIZE MIB

enum assumption {
	ASSUMES_ZERO_ID,
	ASSUMES_EMPTY_TREE,
	ASSUMES_LENGTH,
	ASSUMPTIONS,
};

static const struct {
	const char *what;
	const char *remedy;
} assumptions[ASSUMPTIONS] = {
	[ASSUMES_ZERO_ID] = { "the id of zeros, and so will miss refs that are created or deleted",
			      "use $(git hash-object --stdin </dev/null | tr 0-9a-f 0)" },
	[ASSUMES_EMPTY_TREE] = { "the id of the empty tree",
				 "use $(git hash-object -t tree /dev/null)" },
	[ASSUMES_LENGTH] = { "the length of an id", "let the pattern take {40,64} digits" },
};

static bool is_digit_at(struct span text, size_t at)
{
	return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

static bool contains(struct span text, const char *word)
{
	return text.size && memmem(text.data, text.size, word, strlen(word));
}

/* Moves @before's end to the next whole run of digits in @text, and takes that. */
static bool take_number(struct span *number, struct span *before, struct span *text)
{
	size_t start = 0, end;

	while (start < text->size && !is_digit_at(*text, start))
		start++;
	for (end = start; is_digit_at(*text, end);)
		end++;
	before->size = (size_t)(text->data - before->data) + start;
	return end > start && cursor_skip(text, start) && cursor_take(number, text, end - start);
}

/* Whether @text ends in @suffix, but for spaces and what only one language puts there. */
static bool ends_like(struct span text, const char *suffix)
{
	for (size_t left = strlen(suffix); left; text.size--) {
		if (!text.size)
			return false;
		if (text.data[text.size - 1] == (uint8_t)suffix[left - 1])
			left--;
		else if (!strchr(" '\"\\", text.data[text.size - 1]))
			return false;
	}
	return true;
}

/* As in "0"*40, '0' x 40, "0".repeat(40) and 0{40}. */
static bool repeats_zero(struct span before)
{
	return ends_like(before, "0{") || ((contains(before, "'0'") || contains(before, "\"0\"")) &&
					   (ends_like(before, "0*") || ends_like(before, "0x") ||
					    ends_like(before, "0.repeat(")));
}

/* A mask of the assumptions that fit @hash. */
static unsigned assumptions_in(struct span line, const struct vcs_hash *hash)
{
	const struct vcs_oid empty_tree = empty_tree_id(hash);
	const size_t digits = 2 * hash->digest_size;
	struct span before = line, rest = line, number;
	unsigned found = 0;
	uint64_t value;

	if (contains(line, oid_hex(&empty_tree, hash).text))
		found |= 1U << ASSUMES_EMPTY_TREE;
	while (take_number(&number, &before, &rest)) {
		const size_t size = number.size;
		const bool is_padded = number.data[0] == '0';

		if (!cursor_take_decimal(&value, &number))
			continue;
		if ((!value && size == digits) ||
		    (value == digits &&
		     (repeats_zero(before) || (is_padded && ends_like(before, "%")))))
			found |= 1U << ASSUMES_ZERO_ID;
		else if (value == digits &&
			 (span_starts_with(rest, "}") || span_starts_with(rest, "\\}")) &&
			 (ends_like(before, "{") || ends_like(before, ",")))
			found |= 1U << ASSUMES_LENGTH;
	}
	return found;
}

static bool take_code_line(struct span *line, size_t *number, struct span *script)
{
	while (cursor_take_line(line, script)) {
		++*number;
		while (cursor_skip_prefix(line, " ") || cursor_skip_prefix(line, "\t"))
			continue;
		if (line->size && !span_starts_with(*line, "#"))
			return true;
	}
	return false;
}

/* A script that has a form for the new hash too was written with both in mind. */
static int check_script(struct convert_report *report, const char *name, struct span script,
			struct vcs_error *err)
{
	struct span rest = script, line;
	unsigned settled = 0;
	size_t number = 0;
	int rc = 0;

	while (take_code_line(&line, &number, &rest))
		settled |= assumptions_in(line, report->to);
	for (number = 0; !rc && take_code_line(&line, &number, &script);) {
		const unsigned found = assumptions_in(line, report->from) & ~settled;

		settled |= found;
		for (size_t i = 0; !rc && i < ASSUMPTIONS; i++)
			if (found & 1U << i)
				rc = report_warn_as(report, WARNING_URGENT, err,
						    "%s, line %zu, assumes %s for %s; %s", name,
						    number, report->from->name, assumptions[i].what,
						    assumptions[i].remedy);
	}
	return rc;
}

/* git runs only what is executable, but that may read in other scripts. */
static bool may_run(const char *path)
{
	static const char *const suffixes[] = { ".sh", ".bash", ".py", ".pl", ".pm", ".rb" };
	struct stat info;

	if (string_ends_with(path, ".sample") || stat(path, &info) || !S_ISREG(info.st_mode) ||
	    (uint64_t)info.st_size > MAX_SCRIPT_SIZE)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (string_ends_with(path, suffixes[i]))
			return true;
	return info.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

static int check_file(struct convert_report *report, const struct vcs_repo *repo, const char *path,
		      struct vcs_error *err)
{
	const char *inside = path_within(path, repo->common_dir);
	struct buffer script = { 0 };
	int rc = may_run(path) ? file_read(&script, path, err) : 0;

	if (!rc && script.size && !memchr(script.data, '\0', script.size))
		rc = check_script(report, inside ? inside : path, buffer_span(&script), err);
	buffer_release(&script);
	return rc;
}

/* Forges and dispatchers run what is in folders such as "pre-receive.d". */
static int check_dir(struct convert_report *report, const struct vcs_repo *repo, const char *dir,
		     struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list(&names, dir, err);
	const size_t top_count = names.count;

	for (size_t i = 0; rc != VCS_ENOMEM && i < names.count; i++) {
		struct path path;

		rc = path_join(&path, dir, names.items[i], err);
		if (!rc && i < top_count && string_ends_with(path.text, ".d"))
			rc = dir_add_entries(&names, dir, names.items[i], NULL, err);
		else if (!rc)
			rc = check_file(report, repo, path.text, err);
	}
	string_list_release(&names);
	return rc;
}

static int check_dir_from(struct convert_report *report, const struct vcs_repo *repo,
			  const char *start, const char *dir, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, start, dir, err);

	return rc ? rc : check_dir(report, repo, path.text, err);
}

/* A relative core.hooksPath starts in the git directory for a push, and else in the work tree. */
static int check_dirs(struct convert_report *report, const struct vcs_repo *repo,
		      struct vcs_error *err)
{
	struct path dir;
	int rc = path_join(&dir, repo->common_dir, "hooks", err);

	if (!rc)
		rc = config_get_path(&dir, repo->config, "core.hooksPath", err);
	if (rc || !*dir.text)
		return rc;
	rc = check_dir_from(report, repo, repo->git_dir, dir.text, err);
	if (rc != VCS_ENOMEM && repo->work_tree && *dir.text != '/')
		rc = check_dir_from(report, repo, repo->work_tree, dir.text, err);
	return rc;
}

/* hook.NAME.command is a line for the shell, and often just the path of a script. */
static int check_command(struct convert_report *report, const struct vcs_repo *repo,
			 const struct config_entry *entry, struct vcs_error *err)
{
	struct path program, path;
	int rc = check_script(report, entry->key, span_of_string(entry->value), err);

	if (!rc)
		rc = path_format(&path, err, "%.*s", (int)strcspn(entry->value, " "), entry->value);
	if (!rc)
		rc = config_expand_home(&program, path.text, err);
	if (!rc)
		rc = path_join(&path, repo->work_tree ? repo->work_tree : repo->git_dir,
			       program.text, err);
	return rc ? rc : check_file(report, repo, path.text, err);
}

int advise_on_hooks(struct convert_report *report, const struct vcs_repo *repo,
		    struct vcs_error *err)
{
	int rc = check_dirs(report, repo, err);

	for (size_t i = 0; rc != VCS_ENOMEM && i < repo->config->count; i++) {
		const struct config_entry *entry = &repo->config->entries[i];

		if (entry->value && string_starts_with(entry->key, "hook.") &&
		    string_ends_with(entry->key, ".command"))
			rc = check_command(report, repo, entry, err);
	}
	return rc == VCS_ENOMEM ? rc : 0;
}
