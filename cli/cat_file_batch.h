#ifndef CLI_CAT_FILE_BATCH_H
#define CLI_CAT_FILE_BATCH_H

#include "cli/support/view.h"

#define BATCH_DEFAULT_FORMAT "%(objectname) %(objecttype) %(objectsize)"

struct batch_options {
	const char *format;
	bool contents;
	bool all_objects;
	bool unordered;
	bool buffered;
};

MUST_CHECK int cat_file_batch(struct view *view, const struct batch_options *options,
			      struct vcs_error *err);

#endif
