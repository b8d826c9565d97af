#ifndef OBJECTS_FORMAT_REFNAME_H
#define OBJECTS_FORMAT_REFNAME_H

#include "lib/cursor.h"

/* Whether "refs/@path" passes `git check-ref-format`. A tag's own name must. */
bool refname_components_are_valid(struct span path);

#endif
