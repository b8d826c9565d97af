#ifndef OBJECTS_PACK_HASHED_OUTPUT_H
#define OBJECTS_PACK_HASHED_OUTPUT_H

/* Writes a file that ends with its own checksum, gathering small pieces to hash them in bulk. */

#include "lib/compress.h"
#include "lib/newfile.h"
#include "objects/format/oid.h"

/* Larger than what a newfile gathers, so that it is not copied again, yet still in the cache. */
#define HASHED_OUTPUT_SIZE (320 * KIB)

struct hashed_output {
	chunk_sink *sink; /* may be replaced before the first write */
	void *context;
	const struct vcs_hash *hash; /* NULL to gather without hashing */
	struct hash_state state;
	size_t gathered;
	uint8_t bytes[HASHED_OUTPUT_SIZE];
};

/* For free(); NULL when out of memory. */
struct hashed_output *hashed_output_new(struct newfile *file, const struct vcs_hash *hash);
MUST_CHECK int hashed_output_write(struct hashed_output *output, const void *data, size_t size,
				   struct vcs_error *err);
MUST_CHECK int hashed_output_flush(struct hashed_output *output, struct vcs_error *err);
/* Flushes, and appends the checksum. */
MUST_CHECK int hashed_output_finish(struct vcs_oid *checksum, struct hashed_output *output,
				    struct vcs_error *err);

#endif
