#ifndef OBJECTS_CONVERT_UPDATE_TWO_WAY_H
#define OBJECTS_CONVERT_UPDATE_TWO_WAY_H

#include "objects/convert/options.h"
#include "objects/convert/report.h"

/* As convert_update(), but what changed in the existing @destination goes to @source too. */
MUST_CHECK int convert_two_way(struct convert_report *report, const char *source,
			       const char *destination, const struct convert_options *options,
			       struct vcs_error *err);
/* Whether that would go through. Writes nothing. */
bool convert_two_way_would_work(const char *source, const char *destination,
				const struct convert_options *options);

#endif
