#ifndef OBJECTS_CONVERT_TABLES_IMPORT_H
#define OBJECTS_CONVERT_TABLES_IMPORT_H

#include "objects/convert/options.h"
#include "objects/map/text.h"
#include "objects/repo/repo.h"

/* Of distinct pairs. Each is either checked or trusted. */
struct import_counts {
	uint64_t checked;
	uint64_t trusted;
	uint64_t added;
};

/*
 * Adds the pairs of @text to the table for @options->hash. Those whose object is here are derived
 * anew, and the rest are stored as absent. A contradiction stores nothing and names its line: it
 * is VCS_ECONFLICT, or VCS_ECHOICE if an absent commit that has no new id may be the cause.
 */
MUST_CHECK int table_import(struct import_counts *out, struct vcs_repo *repo,
			    const struct map_text *text, const struct convert_options *options,
			    struct vcs_error *err);

#endif
