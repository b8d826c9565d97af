#ifndef OBJECTS_REPO_REFS_REFTABLE_REFTABLE_H
#define OBJECTS_REPO_REFS_REFTABLE_REFTABLE_H

/* git's "reftable" format: refs and reflogs in a stack of sorted, immutable tables. */

#include "objects/repo/refs/backend.h"

extern const struct ref_backend reftable_backend;

#endif
