#ifndef OBJECTS_BRIDGE_SERVER_UPLOAD_SETTINGS_H
#define OBJECTS_BRIDGE_SERVER_UPLOAD_SETTINGS_H

/* What a repository's config lets clients ask for. The keys and defaults are git's. */

#include "objects/bridge/export/export.h"

struct upload_settings {
	bool allow_tip, allow_reachable, allow_any; /* in a want, before version 2 */
	bool allow_filter;
	bool allow_ref_in_want;
	bool advertise_unborn, allow_unborn;
	int64_t keepalive_seconds; /* none unless positive */
};

MUST_CHECK int upload_settings_load(struct upload_settings *out, const struct config *config,
				    struct vcs_error *err);

/* object_filter_parse(), for a @spec whose every part uploadpackfilter.* allows. */
MUST_CHECK int upload_filter_parse(struct object_filter **out, const char *spec,
				   const struct config *config, struct vcs_error *err);

#endif
