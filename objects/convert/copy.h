#ifndef OBJECTS_CONVERT_COPY_H
#define OBJECTS_CONVERT_COPY_H

#include "objects/convert/options.h"
#include "objects/convert/report.h"

/*
 * Makes @destination a new bare repository with the objects, refs, HEAD and shallow boundary of
 * @source under another hash. It appears whole or not at all, and @source is only read.
 */
MUST_CHECK int convert_copy(struct convert_report *report, const char *source,
			    const char *destination, const struct convert_options *options,
			    struct vcs_error *err);
/* Returns VCS_EINVALID, for a @source that already uses the @hash that was asked for. */
int convert_refuse_same_hash(const char *source, const struct vcs_hash *hash,
			     struct vcs_error *err);

#endif
