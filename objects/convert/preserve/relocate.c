#include "objects/convert/preserve/relocate.h"

const char *path_after_dir(const char *path, const char *dir)
{
	return string_starts_with(path, dir) && strchr("/", path[strlen(dir)]) ?
		       path + strlen(dir) :
		       NULL;
}

/* What follows the first part of @path that is @dir, by whatever links; NULL if none is. */
static const char *find_way_in(const char *path, const char *dir)
{
	const char *found = NULL;
	struct stat wanted, info;
	struct path start;

	if (stat(dir, &wanted))
		return NULL;
	for (const char *end = path; *end && !found;) {
		end += 1 + strcspn(end + 1, "/");
		if (path_format(&start, NULL, "%.*s", (int)(end - path), path) ||
		    stat(start.text, &info))
			break;
		if (is_same_file(&info, &wanted))
			found = end;
	}
	return found;
}

/* Follows the "." and ".." that @path starts with, from @dir, which has no links. */
static const char *climb(struct path *dir, const char *path)
{
	for (;;) {
		size_t size = strcspn(path, "/");

		if (!size || size > 2 || strspn(path, ".") != size)
			return path;
		if (size == 2 && *dir->text)
			*strrchr(dir->text, '/') = '\0';
		path += size;
		path += strspn(path, "/");
	}
}

static int start_from(struct path *out, const char *common_dir, const char *folder,
		      const char *path, struct vcs_error *err)
{
	struct path dir;
	int rc = path_format(&dir, err, "%s%s%s", common_dir, *folder ? "/" : "", folder);

	if (rc || *path == '/')
		return rc ? rc : path_format(out, err, "%s", path);
	path = climb(&dir, path);
	return path_format(out, err, "%s%s%s", dir.text, *path || !*dir.text ? "/" : "", path);
}

int relocate_path(struct buffer *out, const struct relocation *move, const char *folder,
		  const char *path, struct vcs_error *err)
{
	struct path old, unchanged, wanted;
	const char *inside;
	int rc = start_from(&old, move->from, folder, path, err);

	if (!rc)
		rc = start_from(&unchanged, move->to, folder, path, err);
	if (rc)
		return rc;
	inside = find_way_in(old.text, move->from);
	if (inside && string_starts_with(inside, "/../"))
		inside = NULL;
	rc = path_format(&wanted, err, "%s%s", inside ? move->to : old.text, inside ? inside : "");
	if (!rc && !inside && move->pinned && strcmp(wanted.text, unchanged.text) != 0)
		rc = string_list_add(move->pinned, wanted.text, err);
	if (!rc)
		buffer_append_string(out, strcmp(wanted.text, unchanged.text) ? wanted.text : path);
	return rc ? rc : buffer_check(out, err);
}

static const char *find_mention(const char *text, const char *from, const char *path)
{
	static const char breaks[] = " \t\r\n\"'`=:;,!()<>|&";

	for (; (from = strstr(from, path)); from++) {
		char next = from[strlen(path)];

		if ((from == text || from[-1] == '/' || strchr(breaks, from[-1])) &&
		    (next == '/' || strchr(breaks, next)))
			break;
	}
	return from;
}

bool text_mentions_path(const char *text, const char *path)
{
	return find_mention(text, text, path);
}

void relocate_text(struct buffer *out, const struct relocation *move, const char *text)
{
	const char *rest = text, *found;

	while ((found = find_mention(text, rest, move->from))) {
		buffer_append(out, rest, (size_t)(found - rest));
		buffer_append_string(out, move->to);
		rest = found + strlen(move->from);
	}
	buffer_append_string(out, rest);
}
