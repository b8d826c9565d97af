#ifndef OBJECTS_BRIDGE_SOURCE_BUNDLE_H
#define OBJECTS_BRIDGE_SOURCE_BUNDLE_H

#include "objects/convert/options.h"
#include "objects/convert/report.h"

/* Whether @path is a file that starts as a bundle does, of whatever version. */
bool path_is_bundle(const char *path);

/*
 * Makes the new directory @dir a bare repository with the objects and refs of the bundle at @path,
 * which must stand on its own. After a failure the caller removes @dir.
 */
MUST_CHECK int bundle_unpack(struct convert_report *report, const char *dir, const char *path,
			     const struct convert_options *options, struct vcs_error *err);

#endif
