#ifndef OBJECTS_CONVERT_PIPELINE_SEND_H
#define OBJECTS_CONVERT_PIPELINE_SEND_H

/* Streams objects as a pack under another hash, for which the source's table has all the ids. */

#include "objects/convert/options.h"
#include "objects/repo/repo.h"

/* Zero-initialise. The objects to send, then those that a thin pack may have as bases. */
struct packing_list {
	struct oid_list objects;
	struct numbers name_hashes; /* one for each, from name_hash_of_entry() */
	size_t sent_count;
};

/* All is borrowed. */
struct shipment {
	struct vcs_repo *source;
	const struct convert_options *options;

	const struct packing_list *list;
	/*
	 * Without a list, all that the wants reach, and each of the tags whose target is sent. That
	 * reads the whole store, but several times faster than a walk could list most of it.
	 */
	const struct oid_list *wants;
	const struct oid_list *tags; /* may be NULL */
	bool without_blobs;	     /* but for those that a want or a wanted tag names */

	bool no_offset_deltas;
	chunk_sink *sink; /* called on any one thread at a time */
	void *sink_context;
	oid_visitor *on_signed; /* may be NULL; gets commits signed under the source's hash alone */
	void *context;
};

/*
 * What is translated or compressed anew is hashed and compared with the table, and what is copied
 * is checked against its CRC. After a failure, the sink has not had the end of the pack.
 */
MUST_CHECK int pipeline_send(const struct shipment *shipment, struct vcs_error *err);

#endif
