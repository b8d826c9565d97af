#ifndef OBJECTS_CONVERT_STATE_KEPT_H
#define OBJECTS_CONVERT_STATE_KEPT_H

/* git prunes nothing from a pack that has a ".keep" file. */

#include "objects/convert/job.h"

/*
 * For each such pack of the source, keeps one with the same objects in the new repository @dir,
 * which must hold no pack but that of @job.
 */
MUST_CHECK int kept_packs_write(const struct job *job, const char *dir, struct vcs_error *err);

#endif
