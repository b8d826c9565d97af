#ifndef OBJECTS_BRIDGE_SOURCE_SOURCE_H
#define OBJECTS_BRIDGE_SOURCE_SOURCE_H

/* A conversion's source as a repository on disk: a bundle or a remote is copied to one first. */

#include "lib/lock.h"
#include "objects/convert/options.h"
#include "objects/convert/report.h"

/* Set the first four fields and zero the rest. */
struct local_source {
	const char *given; /* by the user */
	const char *destination;
	const struct convert_options *options;
	bool may_be_url;

	const char *path; /* of the repository, once it is open */
	struct path dir;  /* holds the copy, if there is one */
	struct path copy;
	struct dir_lock lock;
};

MUST_CHECK int local_source_open(struct local_source *source, struct convert_report *report,
				 struct vcs_error *err);
/* Removes the copy, and returns @rc. The message of a failure then names what the user gave. */
int local_source_close(struct local_source *source, int rc, struct vcs_error *err);

#endif
