#ifndef OBJECTS_BRIDGE_SERVER_RECEIVE_CHECK_H
#define OBJECTS_BRIDGE_SERVER_RECEIVE_CHECK_H

/* For a pre-receive hook: whether clients under another hash could fetch what a push brings. */

#include "objects/bridge/view/bridge.h"

/* Appends the ref and new id of a @line "OLD NEW REF" to @tips, unless it is a deletion. */
MUST_CHECK int push_check_add_line(struct ref_list *tips, const char *line,
				   const struct vcs_hash *hash, struct vcs_error *err);
/*
 * Fails with VCS_ECHOICE, naming the ref and the remedies, if one of @tips can get no id under
 * @other. Records no pair while @repo is in a quarantine.
 */
MUST_CHECK int push_check_tips(struct vcs_repo *repo, const struct vcs_hash *other,
			       const struct ref_list *tips, struct vcs_error *err);

#endif
