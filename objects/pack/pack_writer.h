#ifndef OBJECTS_PACK_PACK_WRITER_H
#define OBJECTS_PACK_PACK_WRITER_H

/* Writes a pack and its version 2 index from entries that are already compressed. */

#include "lib/newfile.h"
#include "objects/pack/pack.h"

#define PACK_COUNT_UNKNOWN UINT32_MAX

/* Zero-initialise. Entries are numbered from 0 in the order written. */
struct pack_writer {
	uint32_t count;		       /* entries begun */
	uint64_t size;		       /* of the pack so far */
	bool skip_sync;		       /* set it before opening */
	const struct sharing *sharing; /* likewise */
	struct locks *keep;	       /* if set, it is published as pack_reserve_name() says */
	struct pack_writer_state *state;
};

/*
 * Creates @pack_dir if need be. @count is the most entries that may follow, or PACK_COUNT_UNKNOWN.
 * If there are fewer, finishing has to read the pack again to compute its checksum.
 */
MUST_CHECK int pack_writer_open(struct pack_writer *writer, const char *pack_dir,
				const struct vcs_hash *hash, uint32_t count, struct vcs_error *err);

/* Begin an entry, then append its zlib stream. @size is the inflated size of that stream. */
MUST_CHECK int pack_writer_begin_object(struct pack_writer *writer, enum vcs_object_type type,
					uint64_t size, struct vcs_error *err);
MUST_CHECK int pack_writer_begin_delta(struct pack_writer *writer, uint32_t base_entry,
				       uint64_t size, struct vcs_error *err);
/* A chunk_sink whose context is the writer. */
MUST_CHECK int pack_writer_append(void *writer, struct span compressed, struct vcs_error *err);

/*
 * Syncs the pack and its index and publishes them as pack-CHECKSUM.*, the index last.
 * @ids names the entries by number. @checksum may be NULL.
 */
MUST_CHECK int pack_writer_finish(struct vcs_oid *checksum, struct pack_writer *writer,
				  const struct oid_view *ids, unsigned threads,
				  struct vcs_error *err);
/* Removes whatever was not published. */
void pack_writer_release(struct pack_writer *writer);

#endif
