#ifndef OBJECTS_REPO_CONFIG_INTERNAL_H
#define OBJECTS_REPO_CONFIG_INTERNAL_H

/* Shared by the files of this folder. */

#include "objects/repo/config/config.h"
#include "objects/repo/config/parse.h"

/* Appends a copy of the entry @item. @origin must be one of @config->origins. */
MUST_CHECK int config_add(struct config *config, const struct config_item *item, const char *origin,
			  enum config_scope scope, struct vcs_error *err);
/* As config_expand_home(); a leading GIT_PREFIX_MARK becomes the directory where git is. */
#define GIT_PREFIX_MARK "%(prefix)/"
MUST_CHECK int config_expand_path(struct path *out, const char *path, struct vcs_error *err);

/* What the conditions of includeIf are tested against. */
struct include_context {
	const struct config_repo *repo; /* may be NULL */
	const struct config *remotes;	/* for "hasconfig:"; NULL until everything was read once */
	bool wants_remotes;		/* set when a condition had to do without them */
};

/* Whether @entry is an include.path, or an includeIf.CONDITION.path whose condition holds. */
MUST_CHECK int config_include_applies(bool *out, struct include_context *context,
				      const struct config_entry *entry, struct vcs_error *err);
/* The file that such an entry names. */
MUST_CHECK int config_include_path(struct path *out, const struct config_entry *entry,
				   struct vcs_error *err);

#endif
