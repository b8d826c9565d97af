#ifndef OBJECTS_REPO_CONFIG_CONFIG_H
#define OBJECTS_REPO_CONFIG_CONFIG_H

/*
 * git's configuration. Keys are "section.name" or "section.subsection.name"; only the subsection
 * is case-sensitive. Strings that calls hand out live as long as the config.
 */

#include "lib/file.h"
#include "lib/sharing.h"

enum config_scope {
	CONFIG_SYSTEM,
	CONFIG_GLOBAL,
	CONFIG_LOCAL,
	CONFIG_WORKTREE,
	CONFIG_ENVIRONMENT,
};

struct config_entry {
	char *key;	    /* section and name in lower case */
	const char *value;  /* NULL for a bare name, which means true */
	const char *origin; /* a file, or an environment variable */
	size_t line;	    /* 0 if the origin is no file */
	enum config_scope scope;
	const char *base_dir; /* that of its config */
};

/* Entries in the order read: a later one overrides an earlier one. */
struct config {
	struct config_entry *entries;
	size_t count;
	size_t capacity;
	struct string_list origins;
	const char *base_dir; /* where relative paths start; NULL for the current directory */
};

/* The repository whose files are read, and against which includeIf is tested. */
struct config_repo {
	const char *git_dir;
	const char *common_dir;
	const char *work_tree; /* or NULL */
	const char *base_dir;  /* must outlive the config */
	bool worktree_config;  /* extensions.worktreeConfig */
	/* The full name, for free(), of the ref that HEAD leads to, or NULL. Seldom called. */
	char *(*head_name)(const void *context);
	const void *context;
};

/* Reads every scope, with includes. @repo is NULL outside a repository. */
MUST_CHECK int config_load(struct config **out, const struct config_repo *repo,
			   struct vcs_error *err);
/* Reads @path alone and follows no include. A file that is not there is empty. */
MUST_CHECK int config_load_file(struct config **out, const char *path, struct vcs_error *err);
void config_free(struct config *config);

/* The entry that counts for @key, or NULL. */
const struct config_entry *config_find(const struct config *config, const char *key);
/* Each entry for @key in turn, then NULL. Start with @previous NULL. */
const struct config_entry *config_next(const struct config *config, const char *key,
				       const struct config_entry *previous);

/* These leave *@out alone if @key is not set, so put the default there first. */
MUST_CHECK int config_get_string(const char **out, const struct config *config, const char *key,
				 struct vcs_error *err);
MUST_CHECK int config_get_bool(bool *out, const struct config *config, const char *key,
			       struct vcs_error *err);
/* Takes the suffixes k, m and g. */
MUST_CHECK int config_get_int(int64_t *out, const struct config *config, const char *key,
			      struct vcs_error *err);
/* Expands "~/", "~user/" and "%(prefix)/". A missing ":(optional)" path counts as not set. */
MUST_CHECK int config_get_path(struct path *out, const struct config *config, const char *key,
			       struct vcs_error *err);

/* The same for one entry. A bad value is VCS_EINVALID, with the file and line. */
MUST_CHECK int config_entry_string(const char **out, const struct config_entry *entry,
				   struct vcs_error *err);
MUST_CHECK int config_entry_bool(bool *out, const struct config_entry *entry,
				 struct vcs_error *err);
MUST_CHECK int config_entry_int(int64_t *out, const struct config_entry *entry,
				struct vcs_error *err);
/* VCS_ENOTFOUND, with @out left alone, only for a missing ":(optional)" path. */
MUST_CHECK int config_entry_path(struct path *out, const struct config_entry *entry,
				 struct vcs_error *err);
/* Puts @entry's origin, line and key before the message of a failure @code, and returns it. */
int config_entry_blame(const struct config_entry *entry, int code, struct vcs_error *err);

/* Expands a leading "~" or "~user". */
MUST_CHECK int config_expand_home(struct path *out, const char *path, struct vcs_error *err);

/* Reads the environment variable @name as a boolean; *@out stays if it is not set. */
MUST_CHECK int config_env_bool(bool *out, const char *name, struct vcs_error *err);

/* The modes that core.sharedRepository asks for. Under root, owners are kept too. */
MUST_CHECK int sharing_from_config(struct sharing *out, const struct config *config,
				   struct vcs_error *err);

#endif
