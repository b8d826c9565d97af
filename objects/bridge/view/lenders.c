/*
 * A fork takes over the tables of the repositories whose objects it borrows. It gets files of its
 * own, since its later pairs build on these and must outlast `git repack -a` and the alternate.
 */

#include "objects/bridge/view/state.h"
#include "objects/map/writer.h"

/* A table that is damaged or disagrees is passed over: the ids can still be derived. */
static int take_from(struct bridge *bridge, const char *lender, struct vcs_error *err)
{
	struct bridge_state *state = bridge->state;
	struct vcs_repo *repo = bridge->repo;
	int rc = state->read_only ? VCS_EIO :
				    map_share(repo->common_dir, &repo->sharing, lender, repo->hash,
					      bridge->other, NULL);

	if (rc != VCS_EIO)
		return 0;
	rc = bridge_open_scratch(bridge, err);
	if (!rc && !repo_borrow_tables(bridge->view, lender, NULL))
		state->read_only = true;
	return rc;
}

int bridge_take_lent_tables(struct bridge *bridge, struct vcs_error *err)
{
	const struct odb *odb = bridge->repo->odb;
	int rc = 0;

	bridge->state->asked_lenders = true;
	for (size_t store = 1; !rc && store < odb_store_count(odb); store++) {
		struct path objects, lender;

		if (!path_resolve(&objects, odb_store_path(odb, store), NULL) &&
		    !path_parent(&lender, objects.text, NULL))
			rc = take_from(bridge, lender.text, err);
	}
	return rc ? rc : bridge_reopen_tables(bridge, err);
}
