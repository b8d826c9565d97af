#ifndef OBJECTS_REPO_REFS_REFTABLE_SCAN_H
#define OBJECTS_REPO_REFS_REFTABLE_SCAN_H

/* Reads the refs or the logs of one table in key order. No I/O. */

#include "lib/compress.h"
#include "objects/repo/refs/reftable/table.h"

struct reftable_block {
	enum reftable_section section;
	size_t position;
	size_t next_position;
	struct span records;  /* from @position, which restart offsets count from */
	size_t first_record;  /* within @records */
	struct span restarts; /* offsets of records whose key is stored whole */
};

/* Zero-initialise. */
struct reftable_scan {
	struct reftable_record record; /* valid until the scan moves */
	bool done;

	const struct reftable *table;
	struct codec *codec;
	struct reftable_block block;
	struct span unread;
	struct buffer key;
	struct buffer inflated;
};

/* Moves to the first record of @section whose key is not below @key. May be called again. */
MUST_CHECK int reftable_scan_seek(struct reftable_scan *scan, const struct reftable *table,
				  struct codec *codec, enum reftable_section section,
				  struct span key, struct vcs_error *err);
MUST_CHECK int reftable_scan_next(struct reftable_scan *scan, struct vcs_error *err);
void reftable_scan_release(struct reftable_scan *scan);

#endif
