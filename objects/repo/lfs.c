#include "objects/repo/lfs.h"

int lfs_endpoint(struct path *out, const char *url, const char *dir, struct vcs_error *err)
{
	struct span trimmed = span_of_string(url);
	struct path path, real;
	int rc;

	while (trimmed.size && url[trimmed.size - 1] == '/')
		trimmed.size--;
	if (string_starts_with(url, "http://") || string_starts_with(url, "https://")) {
		rc = path_format(&path, err, "%.*s", SPAN_ARG(trimmed));
		return rc ? rc :
			    path_format(out, err, "%s%s/info/lfs", path.text,
					string_ends_with(path.text, ".git") ? "" : ".git");
	}
	if (url[strcspn(url, ":/")] != ':' && !path_join(&path, dir, url, NULL) &&
	    !path_resolve(&real, path.text, NULL))
		return path_format(out, err, "file://%s", real.text);
	return path_format(out, err, "%s", url);
}
