#ifndef OBJECTS_CONVERT_TABLES_ADDITIONS_H
#define OBJECTS_CONVERT_TABLES_ADDITIONS_H

/* Collects the pairs that a table lacks, to store them all or none. */

#include "objects/convert/known_ids.h"
#include "objects/map/writer.h"

struct additions {
	const struct map_table *table; /* NULL if there is none yet */
	struct map_builder builder;
	uint64_t known; /* pairs that were offered but add nothing */
};

/* For the table that @ids was loaded with. Release @builder afterwards. */
struct additions additions_begin(const struct known_ids *ids);
/* A map_pair_visitor. */
MUST_CHECK int additions_offer(void *additions, const struct map_pair *pair, struct vcs_error *err);
/* Creates the table even if there is nothing to add. */
MUST_CHECK int additions_store(const struct additions *additions, const struct vcs_repo *repo,
			       unsigned threads, struct vcs_error *err);

#endif
