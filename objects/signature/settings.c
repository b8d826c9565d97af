#include "objects/signature/programs.h"

#include <strings.h>

static const char *const trust_names[] = { "undefined", "never", "marginal", "fully", "ultimate" };

bool key_trust_parse(enum key_trust *out, struct span name)
{
	for (size_t i = 0; i < ARRAY_SIZE(trust_names); i++) {
		if (name.size == strlen(trust_names[i]) &&
		    !strncasecmp((const char *)name.data, trust_names[i], name.size)) {
			*out = (enum key_trust)i;
			return true;
		}
	}
	return false;
}

const char *key_trust_name(enum key_trust trust)
{
	return trust_names[trust];
}

static int read_trust(enum key_trust *out, const struct config_entry *entry, struct vcs_error *err)
{
	const char *name;
	int rc = config_entry_string(&name, entry, err);

	if (rc || key_trust_parse(out, span_of_string(name)))
		return rc;
	rc = error_set(err, VCS_EINVALID,
		       "'%s' is not one of undefined, never, marginal, fully and ultimate", name);
	return config_entry_blame(entry, rc, err);
}

static struct path *path_for_key(struct signature_settings *settings, const char *key)
{
	if (!strcmp(key, "gpg.program") || !strcmp(key, "gpg.openpgp.program"))
		return &settings->programs[SIGNATURE_OPENPGP];
	if (!strcmp(key, "gpg.x509.program"))
		return &settings->programs[SIGNATURE_X509];
	if (!strcmp(key, "gpg.ssh.program"))
		return &settings->programs[SIGNATURE_SSH];
	if (!strcmp(key, "gpg.ssh.allowedsignersfile"))
		return &settings->allowed_signers;
	return strcmp(key, "gpg.ssh.revocationfile") ? NULL : &settings->revocations;
}

/* As in git, a missing optional program leaves the earlier one, and a missing file leaves none. */
static int read_path(struct path *out, const struct config_entry *entry, struct vcs_error *err)
{
	int rc = config_entry_path(out, entry, err);

	if (rc == VCS_ENOTFOUND && !string_ends_with(entry->key, ".program"))
		out->text[0] = '\0';
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int signature_settings_load(struct signature_settings *out, const struct vcs_repo *repo,
			    struct vcs_error *err)
{
	int rc = 0;

	*out = (struct signature_settings){
		.programs = { { "gpg" }, { "gpgsm" }, { "ssh-keygen" } },
		.dir = repo->prefix ? repo->work_tree : NULL
	};
	for (size_t i = 0; !rc && i < repo->config->count; i++) {
		const struct config_entry *entry = &repo->config->entries[i];
		struct path *path = path_for_key(out, entry->key);

		if (!path && strcmp(entry->key, "gpg.mintrustlevel") != 0)
			continue;
		/* A stranger's repository may neither run a program nor vouch for its own signers.
		 */
		if (!repo->trusted &&
		    (entry->scope == CONFIG_LOCAL || entry->scope == CONFIG_WORKTREE))
			out->ignored_key = entry->key;
		else if (path)
			rc = read_path(path, entry, err);
		else
			rc = read_trust(&out->min_trust, entry, err);
	}
	return rc;
}
