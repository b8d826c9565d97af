#ifndef OBJECTS_REPO_REPO_H
#define OBJECTS_REPO_REPO_H

#include "objects/format/oid_set.h"
#include "objects/map/table.h"
#include "objects/repo/config/config.h"
#include "objects/store/odb.h"

enum ref_format {
	REF_FORMAT_FILES,
	REF_FORMAT_REFTABLE,
};

/* Paths are absolute. */
struct vcs_repo {
	char *git_dir;
	char *common_dir;
	char *work_tree; /* NULL if bare, or if discovery began inside the git directory */
	/* The current directory within the work tree, as "" or "a/b/"; NULL if outside or unasked.
	 */
	char *prefix;
	bool bare;
	bool discovered; /* by repo_discover(), so git's environment variables describe it */
	/* git's safe.directory rule allows running the programs that its config and hooks name. */
	bool trusted;
	const struct vcs_hash *hash;
	const struct vcs_hash *compat_hash; /* extensions.compatObjectFormat, or NULL */
	enum ref_format ref_format;
	char *refs_dir; /* NULL unless a URI puts the refs elsewhere; see refs/refs.h */
	/* GIT_OBJECT_DIRECTORY or GIT_ALTERNATE_OBJECT_DIRECTORIES changes which stores @odb has.
	 */
	bool objects_from_environment;
	bool quarantined;	/* see repo_check_unquarantined() */
	bool partial_clone;	/* by its config; promisor packs are another sign */
	bool precious_objects;	/* none may be deleted */
	struct sharing sharing; /* for whatever is written below its directories */
	struct config *config;
	struct odb *odb;
	struct map_set *maps;		  /* see repo_maps() */
	struct string_list table_lenders; /* see repo_borrow_tables() */
};

/*
 * Opens the repository at @path itself, or else at "@path.git": a git directory, a work tree or a
 * ".git" file. GIT_DIR and its like have no say. VCS_ENOTFOUND if there is none.
 */
MUST_CHECK int repo_open(struct vcs_repo **out, const char *path, struct vcs_error *err);
/* Finds the repository around the current directory as git does, honouring GIT_DIR. */
MUST_CHECK int repo_discover(struct vcs_repo **out, struct vcs_error *err);
void repo_free(struct vcs_repo *repo);

/*
 * VCS_ECONFLICT if a conversion in place is replacing it, or has done so since it was opened. A
 * writer asks while it holds its lock or temporary file, which makes a later swap back off; a
 * reader asks after reading. Publishing through @repo->sharing asks by itself.
 */
MUST_CHECK int repo_check_unswapped(const struct vcs_repo *repo, struct vcs_error *err);

/* Fails in a hook that git runs before it accepts a push. @action is as in "cannot @action". */
MUST_CHECK int repo_check_unquarantined(const struct vcs_repo *repo, const char *action,
					struct vcs_error *err);
/* Fails if git would be unable to build on objects that we add. */
MUST_CHECK int repo_check_accepts_objects(const struct vcs_repo *repo, struct vcs_error *err);

/* The value of one of git's variables that describe a repository, or NULL if it has no say. */
const char *repo_variable(const struct vcs_repo *repo, const char *name);
/* Where relative paths in those and in config start, or NULL for the current directory. */
const char *repo_base_dir(const struct vcs_repo *repo);
/* The absolute path that the @value of such a variable names. */
MUST_CHECK int repo_variable_path(struct path *out, const struct vcs_repo *repo, const char *value,
				  struct vcs_error *err);

/* The translation tables, opened on first use. The repository owns them. */
MUST_CHECK int repo_maps(const struct map_set **out, struct vcs_repo *repo, struct vcs_error *err);
/* Takes in what was added to the tables since; earlier handles to them are then invalid. */
MUST_CHECK int repo_reopen_maps(struct vcs_repo *repo, struct vcs_error *err);
/*
 * Reopens them with the pairs of the repository at @common_dir too, which has the same hash. This
 * lasts as long as @repo; what is written to its tables stays its own.
 */
MUST_CHECK int repo_borrow_tables(struct vcs_repo *repo, const char *common_dir,
				  struct vcs_error *err);

#endif
