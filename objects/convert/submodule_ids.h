#ifndef OBJECTS_CONVERT_SUBMODULE_IDS_H
#define OBJECTS_CONVERT_SUBMODULE_IDS_H

#include "objects/convert/job.h"

/*
 * A id_finder whose context is a running job. It looks in the repositories that the options
 * name, then in the source's modules, and translates the commits' history without writing it.
 */
int submodule_find_ids(void *job, struct known_ids *ids, const struct oid_list *unknown,
		       struct vcs_error *err);

#endif
