/*
 * A fork takes over the tables of the repositories whose objects it borrows. It gets files of its
 * own, since its later pairs build on these and must outlast `git repack -a` and the alternate.
 * One that was converted with a reference reads those tables already, and stays small.
 */

#include "objects/bridge/view/state.h"
#include "objects/map/borrow.h"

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
	const char *common_dir = bridge->repo->common_dir;
	struct string_list lenders = { 0 };
	bool reads_them;
	int rc = map_is_borrowing(&reads_them, common_dir, err);

	bridge->state->asked_lenders = true;
	if (rc || reads_them)
		return rc;
	rc = map_list_lenders(&lenders, common_dir, err);
	for (size_t i = 0; !rc && i < lenders.count; i++)
		rc = take_from(bridge, lenders.items[i], err);
	string_list_release(&lenders);
	return rc ? rc : bridge_reopen_tables(bridge, err);
}
