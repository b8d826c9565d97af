#ifndef OBJECTS_CONVERT_UPDATE_UPDATE_H
#define OBJECTS_CONVERT_UPDATE_UPDATE_H

#include "objects/convert/options.h"
#include "objects/convert/report.h"

/*
 * Brings @destination level with @source, converting only what is new. @options->hash may be
 * NULL; otherwise it must be the destination's.
 */
MUST_CHECK int convert_update(struct convert_report *report, const char *source,
			      const char *destination, const struct convert_options *options,
			      struct vcs_error *err);

#endif
