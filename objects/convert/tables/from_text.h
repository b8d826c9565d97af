#ifndef OBJECTS_CONVERT_TABLES_FROM_TEXT_H
#define OBJECTS_CONVERT_TABLES_FROM_TEXT_H

#include "objects/map/table.h"

/*
 * Makes a table of the exports at @paths, with no repository and so with no check against objects.
 * The first one's first line gives the hashes. Without that line they are @other, or if that is
 * NULL SHA-1, and SHA-256. *@out, for map_set_free(), has only that table, and needs no file.
 */
MUST_CHECK int table_from_texts(struct map_set **out, const struct string_list *paths,
				const struct vcs_hash *other, struct vcs_error *err);

#endif
