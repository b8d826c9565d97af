#ifndef OBJECTS_CONVERT_ALIASES_SOURCES_H
#define OBJECTS_CONVERT_ALIASES_SOURCES_H

/* Where the old ids come from that get aliases. Each call adds to a plan. */

#include "objects/convert/aliases/plan.h"

/* Those that the messages of commits and tags and the notes quote, as they spell them. */
MUST_CHECK int aliases_for_quoted(struct alias_plan *plan, struct vcs_error *err);
/* The full id of each commit and tag that the refs reach, and those above. */
MUST_CHECK int aliases_for_history(struct alias_plan *plan, struct vcs_error *err);
/* Those of objects that are gone, and for which a replace ref stands in. */
MUST_CHECK int aliases_for_replaced(struct alias_plan *plan, struct vcs_error *err);
/*
 * The first word of each line of the file @path; "-" is standard input. If any can have no alias,
 * this fails and names the line.
 */
MUST_CHECK int aliases_for_list(struct alias_plan *plan, const char *path, struct vcs_error *err);

#endif
