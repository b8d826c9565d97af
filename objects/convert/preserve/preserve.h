#ifndef OBJECTS_CONVERT_PRESERVE_PRESERVE_H
#define OBJECTS_CONVERT_PRESERVE_PRESERVE_H

/*
 * Gives a copy what its source holds besides objects and refs, so that it can take its place on a
 * server. Files are counted in the report's files_changed, and by a dry run in its disk_bytes.
 */

#include "objects/convert/report.h"
#include "objects/convert/staging.h"
#include "objects/repo/refs/refs.h"

/* The last step before @staging is published with the peeled @refs. A dry run only counts. */
MUST_CHECK int preserve_fill(struct convert_report *report, const struct vcs_repo *source,
			     const struct staging *staging, const struct ref_list *refs,
			     bool dry_run, struct vcs_error *err);
/* Follows the changes in @source, but for what was changed in @target, whose lock is held. */
MUST_CHECK int preserve_catch_up(struct convert_report *report, const struct vcs_repo *source,
				 const struct vcs_repo *target, bool dry_run,
				 struct vcs_error *err);
/* The same for LFS and git-annex objects alone. */
MUST_CHECK int preserve_large_files(struct convert_report *report, const struct vcs_repo *source,
				    const struct vcs_repo *target, bool dry_run,
				    struct vcs_error *err);
/* Once the refs have moved: the lists for dumb HTTP that the repository in @model_dir has. */
MUST_CHECK int preserve_server_info(const char *model_dir, struct vcs_repo *target,
				    struct vcs_error *err);
/* Warns of the includes that apply to @source but not to the repository at @destination. */
MUST_CHECK int preserve_check_includes(struct convert_report *report, const struct vcs_repo *source,
				       const char *destination, struct vcs_error *err);

/* Whether the record in @common_dir lists the file or directory @name. Every record has "config".
 */
bool preserve_brought(const char *common_dir, const char *name);

#endif
