#ifndef OBJECTS_CONVERT_STATE_INDEX_H
#define OBJECTS_CONVERT_STATE_INDEX_H

#include "objects/convert/state/optional_roots.h"
#include "objects/repo/index/index.h"

/* Reads the index of the work tree at @prefix, if it has one, and adds its roots. */
MUST_CHECK int state_index_read(struct index *out, struct roots *roots, const char *prefix,
				struct vcs_error *err);
/* Translates @index and writes it into the work tree's new directory @dir. */
MUST_CHECK int state_index_write(struct index *index, const struct job *job, const char *dir,
				 struct vcs_error *err);

#endif
