#ifndef OBJECTS_GC_COUNT_OBJECTS_H
#define OBJECTS_GC_COUNT_OBJECTS_H

/* What lies in a repository's own objects directory, counted as git counts it. */

#include "objects/store/odb.h"

/* Zero-initialise, and release @garbage. Sizes are in bytes. */
struct object_counts {
	uint64_t loose;
	uint64_t loose_size;   /* the disk blocks that they take */
	uint64_t loose_packed; /* loose objects that are in a pack too */
	uint64_t packed;
	uint64_t packs;
	uint64_t pack_size;	    /* with the indexes */
	struct string_list garbage; /* "REASON: PATH" for each file that does not belong */
	uint64_t garbage_size;
};

MUST_CHECK int object_counts_read(struct object_counts *out, struct odb *odb,
				  struct vcs_error *err);

#endif
