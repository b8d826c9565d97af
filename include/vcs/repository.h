#ifndef VCS_REPOSITORY_H
#define VCS_REPOSITORY_H

#include "vcs/hash.h"

VCS_BEGIN_DECLS

/**
 * An open repository, with its caches.
 *
 * A handle is for one thread at a time. Any number of handles, in any threads or processes, may
 * read and write one repository at once, beside git. A handle sees new objects and refs; config,
 * the shallow boundary and what others add to the tables may need a fresh one.
 */
struct vcs_repository;

enum vcs_init_flag {
	VCS_INIT_BARE = 1 << 0 /**< The path is the git directory; there is no work tree. */
};

struct vcs_init_options {
	size_t size;		       /**< sizeof(struct vcs_init_options) */
	const struct vcs_hash *hash;   /**< NULL for SHA-256. */
	const struct vcs_hash *compat; /**< Keep a translation table for this one; may be NULL. */
	const char *branch;	       /**< NULL for init.defaultBranch, or else "master". */
	uint64_t flags;		       /**< A set of enum vcs_init_flag. */
};

/**
 * Create an empty repository at @path, with any missing directories, and open it.
 *
 * @options may be NULL. The caller releases *out with vcs_repository_free().
 * Fails with VCS_EEXISTS if there is a repository already, and with VCS_EINVALID.
 */
VCS_API int vcs_repository_init(struct vcs_repository **out, const char *path,
				const struct vcs_init_options *options, struct vcs_error *err);

/**
 * Open the repository at @path, or else "@path.git": a work tree, git directory or ".git" file.
 *
 * The caller releases *out with vcs_repository_free(). Fails with VCS_ENOTFOUND, and with
 * VCS_EUNSUPPORTED for an unknown extension or an algorithm that is not registered.
 */
VCS_API int vcs_repository_open(struct vcs_repository **out, const char *path,
				struct vcs_error *err);
/** The same for the repository around the current directory, found as git does, with GIT_DIR. */
VCS_API int vcs_repository_discover(struct vcs_repository **out, struct vcs_error *err);
/** Release a handle. All that was written through it is on disk already. */
VCS_API void vcs_repository_free(struct vcs_repository *repo);

/** The algorithm of its object ids. */
VCS_API const struct vcs_hash *vcs_repository_hash(const struct vcs_repository *repo);
/** An absolute path that @repo owns. */
VCS_API const char *vcs_repository_git_dir(const struct vcs_repository *repo);
/** Likewise; NULL if it is bare, or if its work tree is not known from where it was opened. */
VCS_API const char *vcs_repository_work_tree(const struct vcs_repository *repo);

VCS_END_DECLS

#endif
