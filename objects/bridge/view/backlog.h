#ifndef OBJECTS_BRIDGE_VIEW_BACKLOG_H
#define OBJECTS_BRIDGE_VIEW_BACKLOG_H

/* Looks at what a table lacks before anything is hashed, to choose how to derive it. */

#include "objects/format/oid_set.h"
#include "objects/map/memo.h"
#include "objects/store/odb.h"

/* Set the first four fields and zero the rest. */
struct backlog {
	struct odb_reader *reader;
	const struct map_table *table; /* may be NULL */
	const struct oid_set *shallow;
	size_t limit; /* on the objects to meet */

	bool too_many;
	struct oid_list absent; /* commits that may be: of submodules, or beyond the boundary */

	struct map_memo memo;
	struct oid_set seen;
	struct oid_list unread;
	struct vcs_oid current;
};

MUST_CHECK int backlog_measure(struct backlog *backlog, const struct oid_list *tips,
			       struct vcs_error *err);
void backlog_release(struct backlog *backlog);

#endif
