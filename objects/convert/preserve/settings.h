#ifndef OBJECTS_CONVERT_PRESERVE_SETTINGS_H
#define OBJECTS_CONVERT_PRESERVE_SETTINGS_H

/* A source's config files as its copy needs them. */

#include "objects/convert/preserve/entry.h"
#include "objects/convert/preserve/relocate.h"

/* Changes the paths in the loaded @file, which is @name in the repository. */
MUST_CHECK int config_relocate(struct file_entry *file, const char *name,
			       const struct relocation *move, struct vcs_error *err);
/* Gives @file the keys of the copy's @own that describe its format and file system. */
MUST_CHECK int config_take_format(struct file_entry *file, const struct file_entry *own,
				  struct vcs_error *err);
/* The digests of all other keys, sorted. */
MUST_CHECK int config_digest_keys(struct digests *out, const struct file_entry *file,
				  struct vcs_error *err);
/*
 * Gives @own each key that differs between @wanted and the @earlier digests, unless it was changed
 * in @own too; such keys are added to @clashes.
 */
MUST_CHECK int config_merge(struct file_entry *own, struct string_list *clashes,
			    const struct file_entry *wanted, const struct digests *earlier,
			    struct vcs_error *err);

#endif
