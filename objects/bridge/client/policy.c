/* git has only checked that "vcs" may be used, so its rules are applied to the inner URL here. */

#include <stdlib.h>
#include <strings.h>

#include "objects/bridge/client/transport.h"
#include "objects/bridge/wire/url.h"

static bool is_listed(const char *list, const char *name)
{
	struct span rest = span_of_string(list), item;

	while (cursor_take_until(&item, &rest, ':'))
		if (span_is(item, name))
			return true;
	return span_is(rest, name);
}

static int check_config(const struct remote *remote, enum url_scheme scheme, struct vcs_error *err)
{
	const char *name = url_scheme_name(scheme), *rule = scheme == URL_FILE ? "user" : "always";
	const struct config_entry *entry;
	bool from_user = true;
	struct path key;
	int rc = path_format(&key, err, "protocol.%s.allow", name);

	if (!rc)
		rc = config_env_bool(&from_user, "GIT_PROTOCOL_FROM_USER", err);
	if (rc)
		return rc;
	entry = config_find(remote->config, key.text);
	entry = entry ? entry : config_find(remote->config, "protocol.allow");
	rc = entry ? config_entry_string(&rule, entry, err) : 0;
	if (rc || !strcasecmp(rule, "always"))
		return rc;
	if (strcasecmp(rule, "user") != 0 && strcasecmp(rule, "never") != 0)
		return config_entry_blame(
			entry, error_set(err, VCS_EINVALID, "expected always, never or user"), err);
	if (!strcasecmp(rule, "user") && from_user && !remote->from_repository)
		return 0;
	return error_set(err, VCS_ECONFLICT,
			 "transport '%s' not allowed; to allow it, set %s to always", name,
			 key.text);
}

int remote_check_policy(const struct remote *remote, struct vcs_error *err)
{
	const char *list = getenv("GIT_ALLOW_PROTOCOL");
	struct url url = { 0 };
	int rc = url_parse(&url, remote->url, err);

	if (!rc && !list)
		rc = check_config(remote, url.scheme, err);
	else if (!rc && !is_listed(list, url_scheme_name(url.scheme)))
		rc = error_set(err, VCS_ECONFLICT,
			       "transport '%s' not allowed; GIT_ALLOW_PROTOCOL does not list it",
			       url_scheme_name(url.scheme));
	url_release(&url);
	return rc;
}
