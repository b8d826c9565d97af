#ifndef OBJECTS_CONVERT_LEFT_BEHIND_H
#define OBJECTS_CONVERT_LEFT_BEHIND_H

#include "objects/convert/report.h"
#include "objects/repo/repo.h"

/* Names what @source holds that a bare copy will not. */
MUST_CHECK int report_left_behind(struct convert_report *report, const struct vcs_repo *source,
				  struct vcs_error *err);
/* Warns of objects that @source may have but that nothing can find. */
MUST_CHECK int report_unseen_objects(struct convert_report *report, const struct vcs_repo *source,
				     struct vcs_error *err);

#endif
