#ifndef OBJECTS_REPO_FOREIGN_ALTERNATES_H
#define OBJECTS_REPO_FOREIGN_ALTERNATES_H

/* Alternates under another hash, as when the parent of a fork has been converted in place. */

#include "lib/file.h"
#include "objects/repo/repo.h"

/* Has @odb, just opened, explain each of them in place of reading its packs. */
MUST_CHECK int foreign_alternates_mark(struct odb *odb, struct vcs_error *err);
/* If the resolved @store is not under @hash, replaces it by its newest backup that is, if any. */
MUST_CHECK int foreign_store_redirect(struct path *store, const struct vcs_hash *hash,
				      struct vcs_error *err);
/* Has @repo, whose objects and tables are not in use, read those backups in their place. */
MUST_CHECK int foreign_alternates_follow(struct vcs_repo *repo, struct vcs_error *err);
/* Has @repo, while it is open, read the tables that lie beside each store that it borrows from. */
MUST_CHECK int foreign_alternates_borrow_tables(struct vcs_repo *repo, struct vcs_error *err);

#endif
