#ifndef OBJECTS_CONVERT_STATE_RERERE_H
#define OBJECTS_CONVERT_STATE_RERERE_H

/* git files each recorded resolution under a digest of the conflict, made with the object hash. */

#include "objects/convert/job.h"

/* Copies them to @dir under their new names, with the MERGE_RR of each work tree in @prefixes. */
MUST_CHECK int rerere_write(const struct job *job, const struct string_list *prefixes,
			    const char *dir, struct vcs_error *err);

#endif
