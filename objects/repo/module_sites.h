#ifndef OBJECTS_REPO_MODULE_SITES_H
#define OBJECTS_REPO_MODULE_SITES_H

/* Follows what tells git where a submodule's repository is: its ".git", or the config. */

#include "objects/repo/index/index.h"
#include "objects/repo/repo.h"

struct module_site {
	const char *common_dir;
	bool is_shared; /* another work tree has the first claim to that repository */

	/* Of a gitlink that is checked out; NULL for what submodule.NAME.gitdir names. */
	const char *work_tree; /* the superproject's */
	const struct index_entry *gitlink;
};

typedef int module_site_visitor(void *context, const struct module_site *site,
				struct vcs_error *err);

/* Visits those of every work tree of @repo. What does not open is passed over. */
MUST_CHECK int module_sites_each(const struct vcs_repo *repo, module_site_visitor *visit,
				 void *context, struct vcs_error *err);

/*
 * Appends the repositories of submodules, nested ones too, that modules_list() finds neither from
 * @common_dir nor from one of these. Each comes after the one that holds it; none is shared.
 */
MUST_CHECK int modules_list_outside(struct string_list *out, const char *common_dir,
				    struct vcs_error *err);
/* Appends all that either function finds, and shared ones too, resolved. */
MUST_CHECK int modules_list_all(struct string_list *out, const char *common_dir,
				struct vcs_error *err);

#endif
