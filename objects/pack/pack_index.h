#ifndef OBJECTS_PACK_PACK_INDEX_H
#define OBJECTS_PACK_PACK_INDEX_H

/* The format of a pack's index, and writing version 2. The calls that read one are in pack.h. */

#include "lib/newfile.h"
#include "objects/pack/pack.h"

#define PACK_INDEX_SIGNATURE 0xff744f63 /* "\377tOc" */
#define PACK_INDEX_VERSION 2
#define PACK_INDEX_FANOUT 256
/* Marks an offset that is really a position in the table of 64-bit ones. */
#define PACK_INDEX_LARGE_OFFSET 0x80000000U

/* Fills in @pack->tables and @pack->count from @pack->index. */
MUST_CHECK int pack_index_parse(struct pack *pack, struct vcs_error *err);

/* What an index says of a pack. The entries may be in any order, the same in all three. */
struct pack_contents {
	const struct vcs_hash *hash;
	struct vcs_oid checksum; /* the pack's trailer */
	const struct oid_view *ids;
	const uint64_t *offsets;
	const uint32_t *crcs; /* of each entry's header and compressed data */
};

/* Writes the whole index to @file, which the caller creates and commits. */
MUST_CHECK int pack_index_write(struct newfile *file, const struct pack_contents *contents,
				unsigned threads, struct vcs_error *err);

/*
 * Indexes the complete pack in @pack_file, syncs both unless @pack_file says not to, and publishes
 * them as @pack_dir/pack-CHECKSUM.*, the index last.
 */
MUST_CHECK int pack_publish(struct newfile *pack_file, struct locks *keep, const char *pack_dir,
			    const struct pack_contents *contents, unsigned threads,
			    struct vcs_error *err);

/*
 * Makes up the name of a pack that is to come, and holds its .keep file in @keep. `git repack`
 * deletes the names that it listed when it began, whatever they hold by then, so a checksum,
 * which may have been a name before, will not do. The next call clears a killed process's .keep.
 */
MUST_CHECK int pack_reserve_name(struct vcs_oid *out, struct locks *keep, const char *pack_dir,
				 const struct vcs_hash *hash, struct vcs_error *err);
void pack_clear_abandoned_keeps(const char *pack_dir);

#endif
