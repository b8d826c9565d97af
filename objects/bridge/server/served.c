#include "objects/bridge/server/served.h"

#include <stdlib.h>

#include "objects/bridge/wire/packet.h"
#include "objects/repo/locate.h"

const char *service_name(enum service service)
{
	return service == SERVICE_UPLOAD_PACK ? "upload-pack" : "receive-pack";
}

bool cursor_take_service(enum service *out, struct span *in)
{
	*out = span_starts_with(*in, "upload") ? SERVICE_UPLOAD_PACK : SERVICE_RECEIVE_PACK;
	return cursor_skip_prefix(in, service_name(*out));
}

unsigned protocol_version_parse(const char *parameters)
{
	unsigned version = 0;

	for (const char *rest = parameters; rest && *(rest += strspn(rest, ":"));) {
		struct span item = span_of(rest, strcspn(rest, ":"));

		if (span_is(item, "version=2"))
			return 2;
		if (span_is(item, "version=1"))
			version = 1;
		rest += item.size;
	}
	return version;
}

/* git puts the word in single quotes, which it leaves only to write \' or \!. */
static bool unquote_word(struct buffer *out, struct span text)
{
	struct span part;
	uint8_t escaped;

	while (cursor_skip_prefix(&text, "'") && cursor_take_until(&part, &text, '\'')) {
		buffer_append_span(out, part);
		if (!text.size)
			return true;
		if (!cursor_skip_prefix(&text, "\\") || !cursor_take_byte(&escaped, &text) ||
		    (escaped != '\'' && escaped != '!'))
			break;
		buffer_append_byte(out, escaped);
	}
	return false;
}

int ssh_command_parse(enum service *service, char **path, const char *command,
		      struct vcs_error *err)
{
	struct span rest = span_of_string(command);
	struct buffer word = { 0 };
	int rc = 0;

	*path = NULL;
	if (!(cursor_skip_prefix(&rest, "git-") || cursor_skip_prefix(&rest, "git ")) ||
	    !cursor_take_service(service, &rest) || !cursor_skip_prefix(&rest, " ") ||
	    !unquote_word(&word, rest))
		rc = error_set(err, VCS_EINVALID,
			       "this account runs only git-upload-pack 'PATH' and "
			       "git-receive-pack 'PATH', not: %s",
			       peer_text(span_of_string(command)).text);
	else if (!(*path = buffer_detach(&word)))
		rc = error_no_memory(err);
	buffer_release(&word);
	return rc;
}

static int open_located(struct vcs_repo **out, struct repo_location *at, const char *path,
			struct vcs_error *err)
{
	struct vcs_repo *repo;
	int rc = repo_open(&repo, path, err);

	if (rc)
		return rc;
	/* git's servers look for the git directory in safe.directory, not for the work tree. */
	at->work_tree.text[0] = '\0';
	repo->trusted = repo->trusted || repo_is_trusted(at, repo->config);
	if (strcmp(repo->git_dir, at->git_dir.text) != 0 ||
	    strcmp(repo->common_dir, at->common_dir.text) != 0)
		rc = error_set(err, VCS_ECONFLICT, "%s moved while it was opened; try again", path);
	else if (!repo->trusted)
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "%s belongs to another user; to serve it, run on the server: "
			       "git config --global --add safe.directory %s",
			       repo->git_dir, repo->git_dir);
	if (rc)
		repo_free(repo);
	else
		*out = repo;
	return rc;
}

int served_open(struct vcs_repo **out, const char *path, bool strict, struct vcs_error *err)
{
	struct repo_location at;
	struct path real;
	int rc = repo_locate_at(&at, path, err);

	*out = NULL;
	if (!rc && strict &&
	    (path_resolve(&real, path, NULL) ||
	     (strcmp(real.text, at.git_dir.text) != 0 && strcmp(real.text, at.git_file.text) != 0)))
		rc = error_set(err, VCS_ENOTFOUND, "%s is not itself a git directory", path);
	return rc ? rc : open_located(out, &at, path, err);
}

static bool climbs(const char *path)
{
	while (*(path += strspn(path, "/"))) {
		size_t size = strcspn(path, "/");

		if (span_is(span_of(path, size), ".."))
			return true;
		path += size;
	}
	return false;
}

static bool has_entry(const char *dir, const char *name)
{
	struct path path;

	return !path_join(&path, dir, name, NULL) && path_exists(path.text);
}

static bool is_confined(const struct repo_location *at, const char *root)
{
	const struct path *const parts[] = { &at->git_dir, &at->common_dir, &at->git_file,
					     &at->work_tree };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i]->text[0] && !path_within(parts[i]->text, root))
			return false;
	/* git, given the git directory, would follow this instead. */
	return !has_entry(at->git_dir.text, ".git");
}

int served_open_under(struct vcs_repo **out, const char *root, const char *path, const char *marker,
		      struct vcs_error *err)
{
	struct path real_root, joined;
	struct repo_location at;
	int rc = path_resolve(&real_root, root, err);

	*out = NULL;
	if (rc)
		return error_wrap(err, rc, "the server's root");
	if (climbs(path) || path_format(&joined, NULL, "%s/%s", real_root.text, path) ||
	    repo_locate_at(&at, joined.text, NULL) || !is_confined(&at, real_root.text) ||
	    (marker && !has_entry(at.git_dir.text, marker)))
		return error_set(err, VCS_ENOTFOUND, "no repository is served at '%s'",
				 peer_text(span_of_string(path)).text);
	return open_located(out, &at, joined.text, err);
}
