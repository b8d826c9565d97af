#ifndef OBJECTS_BRIDGE_VIEW_STATE_H
#define OBJECTS_BRIDGE_VIEW_STATE_H

/* What the files of this directory share. */

#include "lib/temp_dir.h"
#include "objects/bridge/view/bridge.h"
#include "objects/convert/report.h"

struct bridge_state {
	struct vcs_repo *scratch; /* or NULL */
	struct temp_dir dir;	  /* that holds it */
	struct locks keep;	  /* on the published packs */

	struct path root; /* from vcs.submoduleRoot */

	bool read_only;		   /* derived pairs go to the scratch repository */
	bool asked_lenders;	   /* by bridge_take_lent_tables() */
	bool refs_derived;	   /* by bridge_derive_refs() */
	struct oid_set blocked;	   /* tips that were left without ids */
	struct oid_list obstacles; /* by number in @blocked: the absent commit that is to blame */
	struct oid_set rekeyings;  /* own commits that were found to do nothing but re-key notes */
	struct oid_list rekeyed;   /* by number in @rekeyings: the commit below */
	struct vcs_error publish_failure; /* its code is 0 if there was none */
};

/* That of @repo, which is the bridge's repository or its view; NULL if there is none. */
const struct map_table *bridge_table(const struct bridge *bridge, const struct vcs_repo *repo);
/* Takes in what was added to the tables of the repository and of the scratch repository. */
MUST_CHECK int bridge_reopen_tables(struct bridge *bridge, struct vcs_error *err);
/* Takes in the pairs of the repositories that the alternates belong to. */
MUST_CHECK int bridge_take_lent_tables(struct bridge *bridge, struct vcs_error *err);
void bridge_pass_on_warnings(const struct bridge *bridge, const struct convert_report *report);
/* Says why the stored @tip has no id, with the remedies. VCS_ECHOICE, or 0 if that is not known. */
int bridge_explain_blocked(const struct bridge *bridge, const struct vcs_oid *tip,
			   struct vcs_error *err);
/* A lenient bridge_derive() that also passes over damage, for objects that nobody asked for. */
MUST_CHECK int bridge_try_derive(struct bridge *bridge, const struct oid_list *tips,
				 struct vcs_error *err);

/*
 * Moves *@tip, a stored value of the notes ref @name with ids of side @from in its paths, to the
 * own commit that has those of the other side. A new one goes to the scratch repository, unless
 * it is large and *@tip is in the real one.
 */
MUST_CHECK int bridge_cross_notes(struct vcs_oid *tip, struct bridge *bridge, const char *name,
				  enum map_side from, struct vcs_error *err);

/*
 * Lists the object that needs an id for each of the own @refs to cross. That is its value, but not
 * a commit that re-keys notes: it never crosses, and has a new tree for almost every note.
 */
MUST_CHECK int bridge_crossing_tips(struct oid_list *out, struct bridge *bridge,
				    const struct ref *refs, size_t count, struct vcs_error *err);

void bridge_close_scratch(struct bridge *bridge);

#endif
