#ifndef OBJECTS_REPO_INCOMING_ARRIVAL_H
#define OBJECTS_REPO_INCOMING_ARRIVAL_H

/* A pack that has no index, and the steps that find out what is in it. */

#include "objects/pack/pack_index.h"
#include "objects/repo/incoming/incoming.h"
#include "objects/repo/intake/pairing.h"

#define NO_ENTRY UINT32_MAX
#define ARRIVAL_MAX_BATCH 32

/* The deltas of one base form a list. */
struct arrival_entry {
	uint32_t first_delta; /* of those that give this entry's offset */
	uint32_t next_delta;
	uint32_t base; /* known once it is resolved */
	uint16_t depth;
	uint8_t type; /* enum vcs_object_type; none until it is resolved */
	bool is_delta;
};

/* Zero-initialise. Entries are numbered in the pack's order, and borrowed bases come after. */
struct arrival {
	const struct incoming_options *options;
	unsigned threads;
	struct pack pack;
	uint32_t borrowed; /* bases from the repository */

	/* With room for every base that could be borrowed, and for the end among the offsets. */
	struct arrival_entry *entries;
	uint64_t *offsets;
	uint32_t *crcs;
	struct vcs_oid *ids;

	struct oid_set named_bases; /* those that deltas give by id, in order of first use */
	uint32_t *named_deltas;	    /* the first delta of each */
	struct oid_set distinct;    /* the pack's own objects */
	uint32_t *first_entries;    /* by number in @distinct */
};

/* A blob too large to hold has no body: arrival_stream() reads it. */
struct arrived {
	uint32_t number;
	enum vcs_object_type type;
	uint64_t size;
	struct span body;
	bool streamed;
};

/* One thread's contexts; zero-initialise. */
struct arrival_reader {
	struct codec codec;
	struct buffer delta;
	struct odb_reader odb;
};

/* Maps the file at @path, which messages call @name, and finds its entries. */
MUST_CHECK int arrival_scan(struct arrival *arrival, const char *path, const char *name,
			    const struct incoming_options *options, struct vcs_error *err);
/* The entry that starts at @offset among the first @count, or NO_ENTRY. */
uint32_t arrival_entry_at(const struct arrival *arrival, uint32_t count, uint64_t offset);

/* One pass over the objects on all threads, each rebuilt once from a base that is in memory. */
struct arrival_pass {
	const char *phase;
	bool again; /* ids are known: rebuild everything, and hash nothing */
	int (*visit)(void *context, unsigned worker, const struct arrived *objects, size_t count,
		     struct vcs_error *err);
	void *context;
};

/* Resolves and names whatever can be reached from the whole entries that are not yet resolved. */
MUST_CHECK int arrival_resolve(struct arrival *arrival, const struct arrival_pass *pass,
			       struct vcs_error *err);
/* Replaces @out with the body of a resolved entry, by way of its whole chain. */
MUST_CHECK int arrival_read(struct buffer *out, struct arrival_reader *reader,
			    const struct arrival *arrival, uint32_t number, struct vcs_error *err);
/* Replaces @out with the result of the delta @number. */
MUST_CHECK int arrival_patch(struct buffer *out, struct arrival_reader *reader,
			     const struct arrival *arrival, uint32_t number, struct span base,
			     struct vcs_error *err);
/* For an entry of the pack that is no delta. */
MUST_CHECK int arrival_stream(struct arrival_reader *reader, const struct arrival *arrival,
			      uint32_t number, chunk_sink *sink, void *context,
			      struct vcs_error *err);
void arrival_reader_release(struct arrival_reader *reader);

/* Names every object and makes every check. @pairing, if given, is told of the objects. */
MUST_CHECK int arrival_admit(struct arrival *arrival, struct pairing *pairing,
			     struct vcs_error *err);
/* Writes the pack with its borrowed bases to @file, and notes where they lie. */
MUST_CHECK int arrival_thicken(struct vcs_oid *checksum, struct newfile *file,
			       struct arrival *arrival, struct vcs_error *err);
/* Copies standard input to a new file in @dir, and scans that. */
MUST_CHECK int arrival_receive(struct arrival *arrival, struct newfile *file, const char *dir,
			       const struct incoming_options *options, struct vcs_error *err);
void arrival_release(struct arrival *arrival);

#endif
