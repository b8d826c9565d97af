#include "objects/worktree/pathspec.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/wildmatch.h"
#include "objects/repo/advice.h"

/* Appends the components of @path to @out, acting on "." and ".."; false if it climbs out. */
static bool append_normalised(struct buffer *out, const char *path)
{
	struct span rest = span_of_string(path), part;

	while (cursor_take_until(&part, &rest, '/') ||
	       (rest.size && cursor_take(&part, &rest, rest.size))) {
		if (span_is(part, "..")) {
			if (!out->size)
				return false;
			while (--out->size && out->data[out->size] != '/')
				;
		} else if (part.size && !span_is(part, ".")) {
			buffer_append_string(out, out->size ? "/" : "");
			buffer_append_span(out, part);
		}
	}
	return true;
}

/* The part of the absolute @path below the work tree, to which it may lead through links. */
static const char *below_work_tree(const struct vcs_repo *repo, const char *path)
{
	struct path head, resolved;

	for (const char *end = path; repo->work_tree && *end;) {
		end += 1 + strcspn(end + 1, "/");
		if (!path_format(&head, NULL, "%.*s", (int)(end - path), path) &&
		    !path_resolve(&resolved, head.text, NULL) &&
		    !strcmp(resolved.text, repo->work_tree))
			return end;
	}
	return NULL;
}

static bool is_real_directory(const struct vcs_repo *repo, const char *path)
{
	struct path full;
	struct stat info;

	return repo->work_tree && !path_join(&full, repo->work_tree, path, NULL) &&
	       !lstat(full.text, &info) && S_ISDIR(info.st_mode);
}

/* What `git --literal-pathspecs` and its like put in the environment. */
struct style {
	bool literal; /* neither magic nor globs */
	bool no_globs;
};

static int read_style(struct style *style, const struct vcs_repo *repo, struct vcs_error *err)
{
	static const char *const unsupported[] = { "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS" };
	int rc = config_env_bool(&style->literal, "GIT_LITERAL_PATHSPECS", err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(unsupported); i++) {
		bool set = false;

		rc = config_env_bool(&set, unsupported[i], err);
		if (!rc && set)
			rc = error_set(err, VCS_EUNSUPPORTED,
				       "vcs cannot match paths as %s asks; unset it%s",
				       unsupported[i], advice_for(repo->hash, ", or use git", ""));
	}
	return rc ? rc : config_env_bool(&style->no_globs, "GIT_NOGLOB_PATHSPECS", err);
}

static int parse_item(struct pathspec_item *item, const struct vcs_repo *repo, const char *word,
		      struct style style, struct vcs_error *err)
{
	const char *prefix = repo->prefix ? repo->prefix : "";
	struct buffer path = { 0 };
	size_t prefix_size;
	bool inside;

	item->typed = word;
	if (!*word)
		return error_set(err, VCS_EINVALID,
				 "an empty string is no path; '.' means everything");
	if (!style.literal && string_starts_with(word, ":("))
		return error_set(err, VCS_EUNSUPPORTED,
				 "'%s': of git's pathspec magic, only ':/' and ':!' are supported",
				 word);
	if (!style.literal && *word == ':') {
		for (word++; *word && strchr("/!^", *word); word++) {
			item->excludes = item->excludes || *word != '/';
			prefix = *word == '/' ? "" : prefix;
		}
		word += *word == ':';
	} else if (*word == '/') {
		word = below_work_tree(repo, word);
		prefix = "";
	}
	inside = append_normalised(&path, prefix);
	prefix_size = path.size;
	inside = inside && word && append_normalised(&path, word);
	item->path = buffer_detach(&path);
	if (!item->path)
		return error_no_memory(err);
	if (!inside)
		return error_set(err, VCS_EINVALID, "'%s' is outside the work tree", item->typed);
	item->below_only =
		string_ends_with(item->typed, "/") && !is_real_directory(repo, item->path);
	/* The current directory's name is no glob. */
	if (strncmp(item->path, prefix, prefix_size) != 0)
		prefix_size = 0;
	item->literal_size = prefix_size + strcspn(item->path + prefix_size,
						   style.literal || style.no_globs ? "" : "*?[\\");
	return 0;
}

int pathspec_parse(struct pathspec *out, const struct vcs_repo *repo, char *const *words,
		   size_t count, struct vcs_error *err)
{
	struct style style = { 0 };
	int rc = count ? read_style(&style, repo, err) : 0;

	*out = (struct pathspec){ array_new(count, sizeof(*out->items)), 0 };
	if (!out->items)
		return error_no_memory(err);
	for (; !rc && out->count < count; out->count++)
		rc = parse_item(&out->items[out->count], repo, words[out->count], style, err);
	return rc;
}

void pathspec_release(struct pathspec *pathspec)
{
	for (size_t i = 0; i < pathspec->count; i++)
		free(pathspec->items[i].path);
	free(pathspec->items);
	*pathspec = (struct pathspec){ 0 };
}

static bool item_matches(const struct pathspec_item *item, const char *path)
{
	size_t literal = item->literal_size, size;

	if (strncmp(path, item->path, literal) != 0)
		return false;
	size = literal + strlen(item->path + literal);
	if (!size || (!strncmp(path, item->path, size) &&
		      (path[size] ? path[size] == '/' : !item->below_only)))
		return true;
	return literal < size && !item->below_only &&
	       wildmatch(item->path + literal, path + literal, 0);
}

bool pathspec_matches(const struct pathspec *pathspec, const char *path)
{
	bool limited = false, included = false;

	for (const struct pathspec_item *item = pathspec->items;
	     pathspec->count && item < pathspec->items + pathspec->count; item++) {
		if (item->excludes && item_matches(item, path))
			return false;
		limited = limited || !item->excludes;
		included = included || (!item->excludes && item_matches(item, path));
	}
	return included || !limited;
}

bool pathspec_note_match(struct pathspec *pathspec, const char *path)
{
	for (size_t i = 0; i < pathspec->count; i++)
		if (!pathspec->items[i].matched)
			pathspec->items[i].matched = item_matches(&pathspec->items[i], path);
	return pathspec_matches(pathspec, path);
}

bool pathspec_may_match_below(const struct pathspec *pathspec, const char *dir)
{
	bool limited = false;

	for (size_t i = 0; i < pathspec->count; i++) {
		const struct pathspec_item *item = &pathspec->items[i];
		size_t shared = MIN_OF(item->literal_size, strlen(dir));

		if (item->excludes)
			continue;
		limited = true;
		if (!strncmp(item->path, dir, shared) &&
		    (!shared || item->path[shared] || dir[shared] == '/' || !dir[shared]))
			return true;
	}
	return !limited;
}

int pathspec_check_matched(const struct pathspec *pathspec, struct vcs_error *err)
{
	for (size_t i = 0; i < pathspec->count; i++)
		if (!pathspec->items[i].excludes && !pathspec->items[i].matched)
			return error_set(err, VCS_ENOTFOUND,
					 "pathspec '%s' did not match any files",
					 pathspec->items[i].typed);
	return 0;
}
