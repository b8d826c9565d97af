#ifndef OBJECTS_CONVERT_INPLACE_ADVICE_H
#define OBJECTS_CONVERT_INPLACE_ADVICE_H

/* What a conversion in place cannot mend, and so warns of. */

#include "objects/convert/job.h"

/* Of the repository that @job has converted. */
MUST_CHECK int advise_on_repository(struct convert_report *report, const struct job *job,
				    struct vcs_error *err);
/* Once for a conversion, of what holds for any. */
MUST_CHECK int advise_in_general(struct convert_report *report, struct vcs_error *err);

#endif
