#ifndef OBJECTS_PACK_EMITTER_H
#define OBJECTS_PACK_EMITTER_H

/*
 * Writes a pack from a source to a sink. Entries are encoded in runs on all threads, and appended
 * in order by one at a time, so the bytes do not depend on the number of threads. Two more can
 * hash and write what was appended.
 */

#include "lib/ordered.h"
#include "lib/parallel.h"
#include "objects/pack/pack_writer.h"

enum pack_item_form {
	PACK_ITEM_PLAIN,    /* @data is to be compressed; it lasts until the worker's next call */
	PACK_ITEM_DEFLATED, /* @data is a zlib stream that lasts as long as the emitter */
	PACK_ITEM_STREAMED, /* too large to hold: the source streams it when its turn comes */
};

/* One entry, as its source describes it. */
struct pack_item {
	unsigned kind;		       /* an object type, PACK_OFS_DELTA or PACK_REF_DELTA */
	uint32_t base_entry;	       /* of a PACK_OFS_DELTA: an earlier one */
	const struct vcs_oid *base_id; /* of a PACK_REF_DELTA; a thin pack need not hold it */
	enum pack_item_form form;
	enum compression level; /* unless it is deflated */
	uint64_t size;		/* inflated; unless it is plain */
	struct span data;
};

/* Makes @item reuse the zlib stream of the entry at @offset, which is @stored_size bytes long. */
MUST_CHECK int pack_item_reuse(struct pack_item *item, const struct pack *pack, uint64_t offset,
			       size_t stored_size, struct vcs_error *err);

struct pack_source {
	void *context;
	/* Fills in the zeroed @item. Runs on many workers at once. */
	int (*describe)(void *context, unsigned worker, uint32_t entry, struct pack_item *item,
			struct vcs_error *err);
	/* Gives @sink the inflated bytes of a streamed entry. May be NULL if there is none. */
	int (*stream)(void *context, unsigned worker, uint32_t entry, chunk_sink *sink,
		      void *sink_context, struct vcs_error *err);
	/* About how many plain bytes the entry has. If NULL, each entry is a run of its own. */
	uint64_t (*weigh)(void *context, uint32_t entry);
};

/* Set the first group, of which only @source is needed, zero the rest, and open @writer. */
struct pack_emitter {
	struct pack_source source;
	unsigned threads;
	size_t memory;			  /* for runs that wait their turn */
	struct meter *meter;		  /* counts entries */
	const struct side_job *meanwhile; /* as in struct ordered_job */
	struct workload *workload;	  /* may be NULL; finishing is a stage of it */
	struct pack_writer writer;	  /* the sink */

	struct vcs_oid checksum; /* once finished */
	struct numbers run_ends; /* entries */
	size_t runs_ahead;	 /* written by pack_emitter_step() */
	struct codec *codecs;	 /* by worker */
	const struct oid_view *ids;
};

/* Writes the entries that are left, up to @ids->count, and calls pack_writer_finish(). */
MUST_CHECK int pack_emitter_finish(struct pack_emitter *emitter, const struct oid_view *ids,
				   struct vcs_error *err);
/* Releases the writer too. */
void pack_emitter_release(struct pack_emitter *emitter);

/* To start before all entries are known: says that the source can describe the first @count. */
MUST_CHECK int pack_emitter_extend(struct pack_emitter *emitter, uint32_t count,
				   struct vcs_error *err);
/* Writes the next run, which must exist, on this thread as worker 0. */
MUST_CHECK int pack_emitter_step(struct pack_emitter *emitter, struct vcs_error *err);
/*
 * Hashes and writes what steps have left over, so call it after each. Any thread may, even during
 * a step, once pack_emitter_extend() has been called with the writer open.
 */
MUST_CHECK int pack_emitter_assist(struct pack_emitter *emitter, struct vcs_error *err);

#endif
