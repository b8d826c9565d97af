#ifndef OBJECTS_CONVERT_STATE_ID_FILE_H
#define OBJECTS_CONVERT_STATE_ID_FILE_H

/* A text file with ids: a pseudoref, the sequencer's lists, grafts. All other bytes are kept. */

#include "objects/convert/state/optional_roots.h"

/* Zero-initialise. */
struct id_file {
	const char *name; /* within the common directory; borrowed */
	struct buffer text;
	struct id_mention *mentions;
	size_t count;
	size_t capacity;
};

MUST_CHECK int id_file_read(struct id_file *out, struct convert_report *report, struct roots *roots,
			    const char *name, struct vcs_error *err);
/* @dir stands for the common directory. */
MUST_CHECK int id_file_write(const struct id_file *file, const struct job *job, const char *dir,
			     struct vcs_error *err);
void id_file_release(struct id_file *file);

#endif
