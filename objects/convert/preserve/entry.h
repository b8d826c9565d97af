#ifndef OBJECTS_CONVERT_PRESERVE_ENTRY_H
#define OBJECTS_CONVERT_PRESERVE_ENTRY_H

/* One file, directory or symbolic link, with its mode and owner. */

#include "objects/convert/preserve/record.h"

/* The name is fixed, so the run after a killed one clears it. */
#define ENTRY_DRAFT ".vcs-draft"

/* Zero-initialise; release @text. */
struct file_entry {
	struct path path;
	struct stat info;   /* its mode is 0 if nothing is there */
	struct buffer text; /* a link's target, or the contents if @is_loaded */
	bool is_loaded;
};

/* Fills in @info, and @text for a link. Follows no link. */
MUST_CHECK int entry_find(struct file_entry *out, const char *dir, const char *name,
			  struct vcs_error *err);
/* Reads a regular file into @text. */
MUST_CHECK int entry_load(struct file_entry *entry, struct vcs_error *err);
/* Covers the type, the permissions and the contents; zero if nothing is there. */
MUST_CHECK int entry_digest(struct digest *out, const struct file_entry *entry,
			    struct vcs_error *err);
/* Makes @path like @model in one step. The caller syncs the directory. */
MUST_CHECK int entry_write(const char *path, struct file_entry *model, struct vcs_error *err);

#endif
