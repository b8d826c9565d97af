#ifndef OBJECTS_REVISION_TEXT_FILTER_H
#define OBJECTS_REVISION_TEXT_FILTER_H

/* Translates the ids in a stream of any bytes. docs/old-ids.md says what counts as one. */

#include "lib/compress.h"
#include "objects/repo/repo.h"

/* Set the first seven fields and zero the rest. */
struct text_filter {
	struct vcs_repo *repo; /* may be NULL: only the tables then tell what is ambiguous */
	const struct map_set *maps;
	const struct map_table *only; /* NULL for every table */
	enum map_side from;	      /* MAP_OWN needs @only */
	size_t min_digits;	      /* of an abbreviation; at least OID_MIN_ABBREV */
	chunk_sink *sink;
	void *context;

	uint64_t translated;
	uint64_t ambiguous; /* abbreviations that had no answer for fitting several objects */

	/* The store, listed once: asking it for each word would read directories each time. */
	bool is_listed;
	struct odb_pack *packs;
	size_t pack_count;
	struct oid_list loose; /* sorted */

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

/* Visits each word of @text that the filter would look up. */
MUST_CHECK int text_each_id(struct span text, size_t min_digits, chunk_sink *visit, void *context,
			    struct vcs_error *err);

#endif
