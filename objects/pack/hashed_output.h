#ifndef OBJECTS_PACK_HASHED_OUTPUT_H
#define OBJECTS_PACK_HASHED_OUTPUT_H

/*
 * Writes a file that ends with its own checksum, gathering small pieces into chunks. Gathering,
 * hashing and writing must each go in order, but three threads can do them at once.
 */

#include <pthread.h>

#include "lib/compress.h"
#include "lib/newfile.h"
#include "lib/workload.h"
#include "objects/format/oid.h"

/* Larger than what a newfile gathers, so that it is not copied again, yet still in the cache. */
#define HASHED_OUTPUT_SIZE (320 * KIB)
#define HASHED_OUTPUT_MAX_DEPTH 16

enum output_lane {
	LANE_HASH,
	LANE_WRITE,
	LANE_GATHER,
};

struct hashed_output {
	chunk_sink *sink; /* may be replaced before the first write */
	void *context;
	const struct vcs_hash *hash; /* NULL to gather without hashing */
	struct hash_state state;
	uint8_t *bytes; /* the chunk being gathered */
	size_t gathered;

	struct workload *workload;
	uint64_t drain_time; /* that the gathering thread spent in other lanes, on its clock */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t advanced;
	unsigned depth; /* of the ring of chunks */
	struct output_chunk {
		uint8_t *bytes;
		size_t size;
	} chunks[HASHED_OUTPUT_MAX_DEPTH];
	uint64_t sealed; /* chunks gathered so far */
	uint64_t done[LANE_GATHER];
	bool busy[LANE_GATHER];
	int status; /* of the write that failed */
	struct vcs_error failure;
};

/* NULL when out of memory. */
struct hashed_output *hashed_output_new(struct newfile *file, const struct vcs_hash *hash);
void hashed_output_free(struct hashed_output *output);

/* These are for one thread at a time. */
MUST_CHECK int hashed_output_write(struct hashed_output *output, const void *data, size_t size,
				   struct vcs_error *err);
/* Returns once everything is hashed and written. */
MUST_CHECK int hashed_output_flush(struct hashed_output *output, struct vcs_error *err);
/* Flushes, and appends the checksum. */
MUST_CHECK int hashed_output_finish(struct vcs_oid *checksum, struct hashed_output *output,
				    struct vcs_error *err);

/*
 * From now on, full chunks are left for hashed_output_assist() until there are too many. Call it
 * before anybody assists; a second call does nothing.
 */
void hashed_output_share(struct hashed_output *output, struct workload *workload);
/* Hashes or writes the chunks that nobody is working on. Any thread may call it; it never waits. */
MUST_CHECK int hashed_output_assist(struct hashed_output *output, struct vcs_error *err);

#endif
