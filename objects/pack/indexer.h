#ifndef OBJECTS_PACK_INDEXER_H
#define OBJECTS_PACK_INDEXER_H

/* Finds out what is in a pack that has no index: a scan for its entries, then a walk for ids. */

#include "lib/newfile.h"
#include "objects/format/oid_set.h"
#include "objects/pack/delta_walk.h"
#include "objects/pack/pack.h"

struct indexer_entry {
	uint32_t first_delta; /* of the late ones that give this entry's offset */
	uint32_t next_delta;
	uint16_t depth;
	uint8_t kind;
	bool late; /* a ref delta or one below it: its place in the forest shows during the walk */
};

/* Entries are numbered in the pack's order, and bases borrowed from outside it come after. */
struct indexer {
	/* Set these and zero the rest. The scan needs only the first three. */
	const struct vcs_hash *hash;
	unsigned threads; /* not 0 */
	const struct progress *progress;
	void *context;
	/* Hashes a blob too large to hold, which indexer_stream() reads. */
	int (*hash_large)(void *context, unsigned worker, struct walk_object *blob,
			  struct vcs_error *err);
	/* Replaces @out with a borrowed base, checked against @id. */
	int (*read_base)(struct buffer *out, void *context, unsigned worker,
			 const struct vcs_oid *id, struct vcs_error *err);

	struct pack pack;
	uint32_t borrowed;
	/* With room for every base that could be borrowed, and for the end among the offsets. */
	struct indexer_entry *entries;
	struct stored_object *objects; /* a late one has no type until it is resolved */
	uint64_t *offsets;
	uint32_t *crcs;
	struct vcs_oid *ids;

	struct oid_set ref_bases; /* those that deltas give by id, in order of first use */
	uint32_t *ref_deltas;	  /* the first delta of each */
	struct indexer_worker *workers;
};

struct pack_stream {
	/* Waits for one byte at least and gives up to @size; *@got is 0 only at the end. */
	int (*read)(size_t *got, void *context, void *data, size_t size, struct vcs_error *err);
	void *context;
	const char *name; /* for messages */
	/*
	 * If set, reading stops at the pack's end and what was read beyond it is appended here.
	 * Otherwise the stream is read to its end, and anything after the pack is an error.
	 */
	struct buffer *rest;
};

/* These find the entries and check the checksum. The second copies the pack to the empty @file. */
MUST_CHECK int indexer_scan_file(struct indexer *indexer, const char *path, struct vcs_error *err);
MUST_CHECK int indexer_scan_stream(struct indexer *indexer, struct newfile *file,
				   const struct pack_stream *stream, struct vcs_error *err);
/* The entry that starts at @offset among the first @count, or NO_OBJECT. */
uint32_t indexer_entry_at(const struct indexer *indexer, uint32_t count, uint64_t offset);

enum indexer_scope {
	INDEXER_FIRST,	  /* hash all that can be reached from the pack's whole entries */
	INDEXER_BORROWED, /* then all that the borrowed bases lead to */
	INDEXER_AGAIN,	  /* ids are known: rebuild everything, and hash nothing */
};

struct indexer_pass {
	const char *phase;
	enum indexer_scope scope;
	/* Sees the pack's own objects, once their ids are set. May be NULL. */
	int (*visit)(void *context, unsigned worker, struct walk_object *const *objects,
		     size_t count, struct vcs_error *err);
	void *context;
};

MUST_CHECK int indexer_resolve(struct indexer *indexer, const struct indexer_pass *pass,
			       struct vcs_error *err);
/* Whether the deltas of the base with this number in @ref_bases are still unresolved. */
bool indexer_lacks_base(const struct indexer *indexer, size_t ref_base);
/* Adds a base that it lacks. */
void indexer_borrow(struct indexer *indexer, const struct vcs_oid *id, enum vcs_object_type type,
		    uint64_t size);

/* Replaces @out with the body of a resolved entry. */
MUST_CHECK int indexer_read(struct buffer *out, const struct indexer *indexer, unsigned worker,
			    uint32_t number, struct vcs_error *err);
/* For an entry that is no delta. */
MUST_CHECK int indexer_stream(const struct indexer *indexer, unsigned worker, uint32_t number,
			      chunk_sink *sink, void *context, struct vcs_error *err);
void indexer_release(struct indexer *indexer);

#endif
