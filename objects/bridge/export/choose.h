#ifndef OBJECTS_BRIDGE_EXPORT_CHOOSE_H
#define OBJECTS_BRIDGE_EXPORT_CHOOSE_H

#include "objects/bridge/export/export.h"
#include "objects/convert/pipeline/send.h"

/* Lists what `git pack-objects --revs` would pack. The caller frees both arrays of @out. */
MUST_CHECK int export_choose(struct packing_list *out, struct bridge *bridge,
			     const struct export_request *request, struct vcs_error *err);
/* The same, but gives up, with *@is_listed false, once it has more than @most_commits. */
MUST_CHECK int export_choose_up_to(struct packing_list *out, bool *is_listed, struct bridge *bridge,
				   const struct export_request *request, size_t most_commits,
				   struct vcs_error *err);

#endif
