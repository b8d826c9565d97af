#ifndef OBJECTS_CONVERT_STATE_SVN_H
#define OBJECTS_CONVERT_STATE_SVN_H

/*
 * git-svn's maps from revisions to commits. It can rebuild one only from "git-svn-id:" lines, which
 * a clone made with --no-metadata lacks.
 */

#include "objects/convert/state/optional_roots.h"

/* Zero-initialise. */
struct svn_maps {
	struct string_list names; /* within the common directory */
	struct svn_map *maps;	  /* one for each name */
};

MUST_CHECK int svn_maps_read(struct svn_maps *out, struct convert_report *report,
			     struct roots *roots, struct vcs_error *err);
/* @dir stands for the common directory. */
MUST_CHECK int svn_maps_write(const struct svn_maps *maps, const struct job *job, const char *dir,
			      struct vcs_error *err);
void svn_maps_release(struct svn_maps *maps);

#endif
