#ifndef OBJECTS_CONVERT_TABLES_BUILD_H
#define OBJECTS_CONVERT_TABLES_BUILD_H

#include "objects/convert/options.h"
#include "objects/convert/report.h"
#include "objects/repo/repo.h"

struct table_growth {
	uint64_t added; /* counts a pair that was taken on trust before, and is now computed */
	uint64_t known;
};

/*
 * Computes the table of @repo for @options->hash from its objects, and stores the pairs that it
 * lacks. Fails with VCS_ECHOICE, storing nothing, if absent commits have no new id.
 */
MUST_CHECK int table_build(struct table_growth *out, struct convert_report *report,
			   struct vcs_repo *repo, const struct convert_options *options,
			   struct vcs_error *err);

#endif
