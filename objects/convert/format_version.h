#ifndef OBJECTS_CONVERT_FORMAT_VERSION_H
#define OBJECTS_CONVERT_FORMAT_VERSION_H

#include "lib/cursor.h"
#include "lib/error.h"

/*
 * Takes @tag and the version that follows it from the start of the file @path. Fails with
 * VCS_EUNSUPPORTED for one above @known. *@out is 0 if there is none, which is for the caller to
 * tell.
 */
MUST_CHECK int format_version_take(uint64_t *out, struct span *in, const char *tag, uint64_t known,
				   const char *path, struct vcs_error *err);

#endif
