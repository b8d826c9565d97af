#ifndef OBJECTS_CONVERT_INPLACE_ADVICE_H
#define OBJECTS_CONVERT_INPLACE_ADVICE_H

/* What a conversion in place cannot fix, and so warns of. */

#include "objects/convert/job.h"

/* Of the repository that @job has converted. */
MUST_CHECK int advise_on_repository(struct convert_report *report, const struct job *job,
				    struct vcs_error *err);
/* Once for a conversion, before the swap, of what is around @report->repository. */
MUST_CHECK int advise_in_general(struct convert_report *report, struct vcs_error *err);
/*
 * A git that was not seen may have moved a ref after the last check and before the refs left for
 * @backup. Warns if those differ from the @converted ones.
 */
MUST_CHECK int advise_on_late_refs(struct convert_report *report, const char *backup,
				   const struct ref_list *converted, struct vcs_error *err);

#endif
