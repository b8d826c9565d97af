#ifndef OBJECTS_MAP_TEXT_H
#define OBJECTS_MAP_TEXT_H

/* A table as text: "# vcs-map 1 OLDALG NEWALG", then "OLD NEW" lines. */

#include "objects/map/table.h"

/*
 * Visits each pair of the file at @path with its @own id in pair->own, whichever way round the
 * file has them. Errors, also those of @visit, name the file and the line.
 */
MUST_CHECK int map_text_read(const char *path, const struct vcs_hash *own,
			     const struct vcs_hash *other, map_pair_visitor *visit, void *context,
			     struct vcs_error *err);

#endif
