#ifndef OBJECTS_REVISION_ID_TRANSLATOR_H
#define OBJECTS_REVISION_ID_TRANSLATOR_H

/* From an id as people write it, in full or abbreviated, to the same under another hash. */

#include "objects/repo/repo.h"

/* Set the first four fields and zero the rest. */
struct id_translator {
	struct vcs_repo *repo;
	const struct map_set *maps;
	const struct map_table *only; /* NULL for every table */
	enum map_side from;	      /* MAP_OWN needs @only */

	uint64_t ambiguous; /* abbreviations that had no answer for fitting several objects */

	/* The store, listed once: asking it for each word would read directories each time. */
	bool is_listed;
	struct odb_pack *packs;
	size_t pack_count;
	struct oid_list loose; /* sorted */
};

/*
 * Leaves @out empty unless @id is recorded and can mean nothing else. An abbreviation stays as
 * long as it was, or grows until the same holds of the answer.
 */
MUST_CHECK int id_translator_translate(struct oid_hex *out, struct id_translator *translator,
				       const struct oid_prefix *id, struct vcs_error *err);
void id_translator_release(struct id_translator *translator);

#endif
