#ifndef OBJECTS_REVISION_TEXT_FILTER_H
#define OBJECTS_REVISION_TEXT_FILTER_H

/* Translates the ids in a stream of any bytes. docs/old-ids.md says what counts as one. */

#include "lib/compress.h"
#include "objects/revision/id_translator.h"

/* Set the first four fields and zero the rest. */
struct text_filter {
	struct id_translator *translator;
	size_t min_digits; /* of an abbreviation; at least OID_MIN_ABBREV */
	chunk_sink *sink;
	void *context;

	struct buffer window; /* input: a little that is done, for context, and then the rest */
	size_t done;
	struct buffer output;
};

/* The result does not depend on how the text is cut up. No complete line is held back. */
MUST_CHECK int text_filter_feed(struct text_filter *filter, struct span bytes,
				struct vcs_error *err);
/* Ends one text; another may follow. */
MUST_CHECK int text_filter_finish(struct text_filter *filter, struct vcs_error *err);
void text_filter_release(struct text_filter *filter);

#endif
