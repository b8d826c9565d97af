#ifndef OBJECTS_BRIDGE_VIEW_STATE_H
#define OBJECTS_BRIDGE_VIEW_STATE_H

/* What the files of this directory share. */

#include "objects/bridge/view/bridge.h"
#include "objects/convert/report.h"

struct bridge_state {
	struct vcs_repo *scratch; /* or NULL */
	char *scratch_dir;	  /* set while it is ours to remove */
	int scratch_claim;	  /* a descriptor, if @scratch_dir is set */
	struct locks keep;	  /* on the published packs */

	bool read_only;	   /* derived pairs go to the scratch repository */
	bool refs_derived; /* by bridge_derive_refs() */
	bool has_obstacle;
	struct vcs_oid obstacle; /* the absent commit that last left a tip without an id */
};

/* That of @repo, which is the bridge's repository or its view; NULL if there is none. */
const struct map_table *bridge_table(const struct bridge *bridge, const struct vcs_repo *repo);
/* Takes in what was added to the tables of the repository and of the scratch repository. */
MUST_CHECK int bridge_reopen_tables(struct bridge *bridge, struct vcs_error *err);
void bridge_pass_on_warnings(const struct bridge *bridge, const struct convert_report *report);
/* Describes the state's @obstacle and the remedies, and returns VCS_ECHOICE. */
int bridge_report_obstacle(const struct bridge *bridge, struct vcs_error *err);

void bridge_close_scratch(struct bridge *bridge);

#endif
