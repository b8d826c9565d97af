#include "objects/bridge/client/lfs.h"

#include <stdlib.h>

#include "lib/dir_tree.h"
#include "objects/bridge/wire/url.h"
#include "objects/repo/lfs.h"

static bool holds_lfs_files(const struct vcs_repo *repo)
{
	struct string_list names = { 0 };
	struct path dir;
	bool holds = !path_join(&dir, repo->common_dir, "lfs/objects", NULL) &&
		     !dir_list_optional(&names, dir.text, NULL) && names.count;

	string_list_release(&names);
	return holds;
}

/* Without "vcs::" in the config, as through insteadOf or remote.NAME.vcs, it is not this simple. */
static bool lacks_server(const struct vcs_repo *repo, const char *name)
{
	const struct config_entry *url;
	struct path key;

	if (config_find(repo->config, "lfs.url") ||
	    (repo->work_tree && dir_has(repo->work_tree, ".lfsconfig")) ||
	    path_format(&key, NULL, "remote.%s.lfsurl", name) ||
	    config_find(repo->config, key.text) || path_format(&key, NULL, "remote.%s.url", name))
		return false;
	url = config_find(repo->config, key.text);
	return url && url->value && string_starts_with(url->value, HELPER_PREFIX);
}

void lfs_check_server(const struct vcs_repo *repo, const struct remote *remote)
{
	char *url, *text = NULL;
	struct path endpoint;

	if (!remote->output.warn || !lacks_server(repo, remote->name) || !holds_lfs_files(repo))
		return;
	url = remote_is_http(remote) ? url_shown(remote->url) : strdup(remote->url);
	if (url && !lfs_endpoint(&endpoint, url, ".", NULL))
		text = string_format(
			"git-lfs cannot find its server from a vcs:: URL; run: git config remote.%s.lfsurl '%s'",
			remote->name, endpoint.text);
	if (text)
		remote->output.warn(remote->output.context, text);
	free(text);
	free(url);
}
