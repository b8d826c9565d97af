#ifndef OBJECTS_REPO_REFS_REFS_H
#define OBJECTS_REPO_REFS_REFS_H

/* Refs, whichever format stores them. */

#include "objects/repo/repo.h"

struct ref {
	char *name;
	char *target; /* of a symbolic ref, which has no id; otherwise NULL */
	struct vcs_oid id;
	struct vcs_oid peeled; /* what a tag finally names; zero if it is no tag, or unknown */
};

/* Owns its refs; zero-initialise. */
struct ref_list {
	struct ref *refs;
	size_t count;
	size_t capacity;
};

void ref_release(struct ref *ref);
/* Whether it names the ref @target, or if that is NULL the object @id. */
bool ref_has_value(const struct ref *ref, const char *target, const struct vcs_oid *id);
/* Appends a copy of @ref. */
MUST_CHECK int ref_list_add(struct ref_list *list, const struct ref *ref, struct vcs_error *err);
void ref_list_sort(struct ref_list *list);
/* In a sorted list; NULL if it is not there. */
struct ref *ref_list_find(const struct ref_list *list, const char *name);
void ref_list_release(struct ref_list *list);

/*
 * Reads one ref, such as "HEAD" or "refs/heads/main", without following it. Any text is safe as
 * @name: one that no ref can have gives VCS_ENOTFOUND.
 */
MUST_CHECK int refs_read(struct ref *out, const struct vcs_repo *repo, const char *name,
			 struct vcs_error *err);
/* Follows symbolic refs; VCS_ENOTFOUND for an unborn branch. */
MUST_CHECK int refs_resolve(struct vcs_oid *out, const struct vcs_repo *repo, const char *name,
			    struct vcs_error *err);
/* The name, for free(), at which the symbolic refs from @name end; that ref may be unborn. */
MUST_CHECK int refs_resolve_name(char **out, const struct vcs_repo *repo, const char *name,
				 struct vcs_error *err);
/* Replaces @out with all under "refs/", sorted by name. A ref that cannot be read is an error. */
MUST_CHECK int refs_list(struct ref_list *out, const struct vcs_repo *repo, struct vcs_error *err);

/* @name is the ref, or else the file or directory of refs, that is at fault. */
typedef int ref_damage_visitor(void *context, const char *name, const struct vcs_error *damage,
			       struct vcs_error *err);
/* As refs_list(), but tells @on_damage of each fault, leaves that ref out and goes on. */
MUST_CHECK int refs_list_lenient(struct ref_list *out, const struct vcs_repo *repo,
				 ref_damage_visitor *on_damage, void *context,
				 struct vcs_error *err);

/*
 * Stores the sorted @refs, which may hold "HEAD" and symbolic refs, in a repository that has
 * none yet and that nobody else can see. Every tag's @peeled must be set. All of it is synced.
 */
MUST_CHECK int refs_write_initial(const struct vcs_repo *repo, const struct ref_list *refs,
				  struct vcs_error *err);

/* Where refs and reflogs lie: in the git directories, unless a URI names another place. */

static inline bool repo_is_linked_worktree(const struct vcs_repo *repo)
{
	return strcmp(repo->git_dir, repo->common_dir) != 0;
}

/* The directory of the shared refs, which also has those of the main work tree. */
static inline const char *refs_common_dir(const struct vcs_repo *repo)
{
	return repo->refs_dir ? repo->refs_dir : repo->common_dir;
}

/* The directory of the refs of the work tree whose git directory is @git_dir. */
MUST_CHECK int refs_work_tree_dir(struct path *out, const struct vcs_repo *repo,
				  const char *git_dir, struct vcs_error *err);
/* The directory of the ref *@name, which loses any "worktrees/ID/" or "main-worktree/". */
MUST_CHECK int refs_dir_of(struct path *out, const char **name, const struct vcs_repo *repo,
			   struct vcs_error *err);

#endif
