#include "objects/revision/shorthand.h"

#include <stdlib.h>

#include "objects/repo/refs/refs.h"

const struct ref_rule ref_rules[REF_RULE_COUNT] = {
	{ "", "" },
	{ "refs/", "" },
	{ "refs/tags/", "" },
	{ "refs/heads/", "" },
	{ "refs/remotes/", "" },
	{ "refs/remotes/", "/HEAD" },
};

/* How many refs @name could stand for; @first is the one that wins. */
static size_t expand(struct path *first, const struct vcs_repo *repo, const char *name)
{
	struct path other;
	struct vcs_oid id;
	size_t count = 0;

	for (const struct ref_rule *rule = ref_rules; rule < ref_rules + REF_RULE_COUNT; rule++) {
		struct path *full = count ? &other : first;

		count += !path_format(full, NULL, "%s%s%s", rule->before, name, rule->after) &&
			 !refs_resolve(&id, repo, full->text, NULL);
	}
	if (!count)
		first->text[0] = '\0';
	return count;
}

const char *ref_shorthand(const struct vcs_repo *repo, const char *full)
{
	struct path found;

	for (const struct ref_rule *rule = ref_rules + REF_RULE_COUNT - 1; rule > ref_rules;
	     rule--) {
		const char *rest =
			string_starts_with(full, rule->before) ? full + strlen(rule->before) : NULL;

		if (rest && !*rule->after && expand(&found, repo, rest) <= 1 &&
		    (!*found.text || !strcmp(found.text, full)))
			return rest;
	}
	return full;
}

int ref_shorthand_canonical(struct path *out, const struct vcs_repo *repo, const char *text,
			    struct vcs_error *err)
{
	struct path named;
	char *full = NULL;
	int rc;

	if (!expand(&named, repo, strcmp(text, "@") ? text : "HEAD"))
		return error_set(err, VCS_ENOTFOUND, "'%s' is not a ref", text);
	rc = refs_resolve_name(&full, repo, named.text, err);
	if (!rc)
		rc = path_format(out, err, "%s", ref_shorthand(repo, full));
	free(full);
	return rc;
}
