#include "objects/worktree/pattern.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/wildmatch.h"
#include "objects/repo/config/config.h"

int pattern_parse(struct pattern *out, struct span text, size_t base_size, struct vcs_error *err)
{
	*out = (struct pattern){ .base_size = base_size,
				 .negated = cursor_skip_prefix(&text, "!") };
	out->directories_only = text.size && text.data[text.size - 1] == '/';
	text.size -= out->directories_only;
	out->anchored = text.size && memchr(text.data, '/', text.size);
	cursor_skip_prefix(&text, "/");
	out->glob = string_from_span(text);
	return out->glob ? 0 : error_no_memory(err);
}

bool pattern_matches(const struct pattern *pattern, const char *path, bool is_directory,
		     bool ignore_case)
{
	unsigned flags = WILDMATCH_PATHNAME | (ignore_case ? WILDMATCH_CASEFOLD : 0);
	const char *slash = strrchr(path, '/');

	if (pattern->directories_only && !is_directory)
		return false;
	if (pattern->anchored)
		return wildmatch(pattern->glob, path + pattern->base_size, flags);
	return wildmatch(pattern->glob, slash ? slash + 1 : path, flags);
}

int pattern_file_read(struct buffer *out, const char *path, bool in_tree, struct vcs_error *err)
{
	struct stat info;

	buffer_clear(out);
	if ((in_tree ? lstat(path, &info) : stat(path, &info)) || !S_ISREG(info.st_mode))
		return 0;
	return file_read(out, path, err);
}

bool cursor_take_pattern_line(struct span *out, struct span *in)
{
	while (cursor_take_line(out, in)) {
		out->size -= out->size && out->data[out->size - 1] == '\r';
		if (out->size && out->data[0] != '#')
			return true;
	}
	return false;
}

int pattern_user_file(struct path *out, const struct config *config, const char *key,
		      const char *name, struct vcs_error *err)
{
	const char *xdg = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
	struct path named;
	int rc = 0;

	out->text[0] = '\0';
	if (xdg && *xdg)
		rc = path_format(out, err, "%s/git/%s", xdg, name);
	else if (home)
		rc = path_format(out, err, "%s/.config/git/%s", home, name);
	if (!rc)
		rc = config_get_path(out, config, key, err);
	if (rc || !out->text[0] || !config->base_dir)
		return rc;
	named = *out;
	return path_join(out, config->base_dir, named.text, err);
}
