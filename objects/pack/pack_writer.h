#ifndef OBJECTS_PACK_PACK_WRITER_H
#define OBJECTS_PACK_PACK_WRITER_H

/*
 * The sink of an emitter: lays compressed entries out as a pack, in a file that is published with
 * its index or in a stream. Call it directly only where objects cannot be listed beforehand.
 */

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
	uint64_t *offsets;	       /* by entry */
	uint32_t *crcs;		       /* likewise */
	struct hashed_output *output;  /* once open */
	struct pack_writer_state *state;
};

/*
 * Creates @pack_dir if need be. @count is the most entries that may follow, or PACK_COUNT_UNKNOWN.
 * If there are fewer, finishing has to read the pack again to compute its checksum.
 */
MUST_CHECK int pack_writer_open(struct pack_writer *writer, const char *pack_dir,
				const struct vcs_hash *hash, uint32_t count, struct vcs_error *err);
/* Sends a pack of exactly @count entries to @sink, in large pieces, on any one thread at a time. */
MUST_CHECK int pack_writer_open_stream(struct pack_writer *writer, chunk_sink *sink, void *context,
				       const struct vcs_hash *hash, uint32_t count,
				       struct vcs_error *err);
/* Copies @pack to @file, which the caller publishes, for exactly @count more entries to follow. */
MUST_CHECK int pack_writer_open_copy(struct pack_writer *writer, struct newfile *file,
				     const struct pack *pack, uint32_t count,
				     struct vcs_error *err);

/* Begin an entry, then append its zlib stream. @size is the inflated size of that stream. */
MUST_CHECK int pack_writer_begin_object(struct pack_writer *writer, enum vcs_object_type type,
					uint64_t size, struct vcs_error *err);
MUST_CHECK int pack_writer_begin_delta(struct pack_writer *writer, uint32_t base_entry,
				       uint64_t size, struct vcs_error *err);
MUST_CHECK int pack_writer_begin_ref_delta(struct pack_writer *writer, const struct vcs_oid *base,
					   uint64_t size, struct vcs_error *err);
/* A chunk_sink whose context is the writer. */
MUST_CHECK int pack_writer_append(void *writer, struct span compressed, struct vcs_error *err);

/*
 * Appends the checksum. After pack_writer_open(), also syncs the pack and its index and publishes
 * them as pack-CHECKSUM.*, the index last; otherwise only the count of @ids, the entries' ids, is
 * read. @checksum may be NULL.
 */
MUST_CHECK int pack_writer_finish(struct vcs_oid *checksum, struct pack_writer *writer,
				  const struct oid_view *ids, unsigned threads,
				  struct vcs_error *err);
/* Removes whatever was not published. */
void pack_writer_release(struct pack_writer *writer);

#endif
