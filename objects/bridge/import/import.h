#ifndef OBJECTS_BRIDGE_IMPORT_IMPORT_H
#define OBJECTS_BRIDGE_IMPORT_IMPORT_H

/* A peer's pack, perhaps thin, becomes own objects and pairs in the bridge's scratch repository. */

#include "objects/bridge/view/bridge.h"
#include "objects/pack/indexer.h"

struct import_request {
	const struct pack_stream *input;
	const struct ref_list
		*tips; /* the peer's names and ids; all that they reach must be there */
	bool is_push;  /* receive.* applies, not fetch.*; an object that cannot come back is refused
			*/
	/*
	 * May be NULL. Asked once, if gitlinks still have no ids, to add repositories to
	 * @bridge->options.submodules. It gets the URLs in .gitmodules, and a directory that
	 * goes with the scratch repository.
	 */
	int (*find_submodules)(void *context, struct bridge *bridge, const struct string_list *urls,
			       const char *dir, struct vcs_error *err);
	void *context;
};

/*
 * Checks what git would. Afterwards bridge_own_id() knows each tip. Fails with VCS_ECHOICE, naming
 * the remedies, if absent commits have no ids.
 */
MUST_CHECK int bridge_import(struct bridge *bridge, const struct import_request *request,
			     struct vcs_error *err);

#endif
