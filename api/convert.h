#ifndef API_CONVERT_H
#define API_CONVERT_H

/* What the calls of vcs/convert.h are built on, for the commands and for api/map.c. */

#include "objects/convert/options.h"
#include "objects/convert/report.h"
#include "vcs/convert.h"

struct vcs_report {
	struct convert_report inner;
	struct workload workload; /* measured if progress is reported */
};

/* One conversion's arguments in their internal form. It must not move. */
struct convert_call {
	struct convert_options options;
	struct progress progress;
	bool allow_url;
	struct vcs_report *report;
};

/* Checks and copies @options. Call convert_call_end() whether this fails or not. */
MUST_CHECK int convert_call_begin(struct convert_call *call,
				  const struct vcs_convert_options *options,
				  const struct vcs_hash *default_hash, struct vcs_error *err);
/* Sets *@report as vcs_convert_copy() describes, releases the rest and returns @rc. */
int convert_call_end(struct vcs_report **report, struct convert_call *call, int rc);

enum convert_mode {
	CONVERT_MODE_COPY,
	CONVERT_MODE_UPDATE,
	CONVERT_MODE_IN_PLACE,
	CONVERT_MODE_UNDO,
};

/* Refuses the options that do not apply to @mode. */
MUST_CHECK int convert_check_mode(const struct vcs_convert_options *options, enum convert_mode mode,
				  struct vcs_error *err);

#endif
