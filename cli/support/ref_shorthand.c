#include "cli/support/ref_shorthand.h"

#include <stdlib.h>

#include "objects/repo/refs/refs.h"

/* What git puts before a short name, in the order it tries them. */
static const char *const prefixes[] = { "", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/" };

static bool ref_exists(struct path *full, const struct vcs_repo *repo, const char *prefix,
		       const char *name, const char *suffix)
{
	struct vcs_oid id;

	return !path_format(full, NULL, "%s%s%s", prefix, name, suffix) &&
	       !refs_resolve(&id, repo, full->text, NULL);
}

/* How many refs @name could stand for; @first is the one that wins. */
static size_t expand(struct path *first, const struct vcs_repo *repo, const char *name)
{
	struct path other;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		count += ref_exists(count ? &other : first, repo, prefixes[i], name, "");
	return count + ref_exists(count ? &other : first, repo, "refs/remotes/", name, "/HEAD");
}

static const char *shorten(const struct vcs_repo *repo, const char *full)
{
	struct path found;

	for (size_t i = ARRAY_SIZE(prefixes) - 1; i; i--) {
		struct span rest = span_of_string(full);

		if (cursor_skip_prefix(&rest, prefixes[i]) &&
		    expand(&found, repo, (const char *)rest.data) == 1)
			return (const char *)rest.data;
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
		rc = path_format(out, err, "%s", shorten(repo, full));
	free(full);
	return rc;
}
