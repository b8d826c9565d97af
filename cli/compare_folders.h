#ifndef CLI_COMPARE_FOLDERS_H
#define CLI_COMPARE_FOLDERS_H

/* `vcs compare` of all the repositories under two folders, paired by their paths. */

#include "cli/compare_report.h"
#include "objects/compare/compare.h"

/* Prints the result. A repository that one side lacks, or that cannot be read, is STATUS_NO. */
MUST_CHECK int compare_folders(char *const dirs[2], const struct compare_options *options,
			       enum compare_detail detail, bool as_json, struct vcs_error *err);

#endif
