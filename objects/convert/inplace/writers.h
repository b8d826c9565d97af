#ifndef OBJECTS_CONVERT_INPLACE_WRITERS_H
#define OBJECTS_CONVERT_INPLACE_WRITERS_H

/*
 * Signs of a git that holds no lock now but may write later, under the hash that it read when it
 * started. The checks fail with VCS_ELOCKED.
 */

#include "objects/convert/report.h"
#include "objects/repo/refs/refs.h"

/* Whether @name, in an objects directory, is where git keeps a push until it is accepted. */
bool is_quarantine(const char *name);

/* Looks for quarantines and temporary packs. */
MUST_CHECK int writers_check_files(const char *common_dir, struct vcs_error *err);
/* Looks for git processes in the repository or its work trees, other than those that started us. */
MUST_CHECK int writers_check_processes(const char *common_dir, struct vcs_error *err);

/*
 * One that was not seen may have moved a ref after the last check and before the refs left for
 * @backup. Warns if those differ from the @converted ones.
 */
MUST_CHECK int writers_warn_of_late_refs(struct convert_report *report, const char *backup,
					 const struct ref_list *converted, struct vcs_error *err);

#endif
