#ifndef OBJECTS_CONVERT_INPLACE_INPLACE_H
#define OBJECTS_CONVERT_INPLACE_INPLACE_H

#include "objects/convert/options.h"
#include "objects/convert/report.h"

/*
 * Converts the repository at @path, or for NULL the one around the current directory, where it
 * stands, with its submodules. The old one is kept. Finishes a run that was interrupted.
 */
MUST_CHECK int convert_in_place(struct convert_report *report, const char *path,
				const struct convert_options *options, struct vcs_error *err);

/*
 * Puts the old repository back if it is sound and there is no newer work; what it replaces is kept.
 * To go back further straight after an undo, @options->hash must name the older backup's hash.
 */
MUST_CHECK int convert_undo(struct convert_report *report, const char *path,
			    const struct convert_options *options, struct vcs_error *err);

#endif
