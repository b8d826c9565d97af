#ifndef OBJECTS_CONVERT_TABLES_VERIFY_H
#define OBJECTS_CONVERT_TABLES_VERIFY_H

#include "objects/convert/options.h"
#include "objects/repo/repo.h"

enum entry_fault {
	FAULT_WRONG_ID,
	FAULT_WRONG_ORIGINAL, /* the kept bytes are not those of this object */
	FAULT_WRONG_PADDING,  /* marked as padded, but neither id is the other's padding */
};

struct wrong_entry {
	struct map_pair recorded;
	enum entry_fault fault;
	struct vcs_oid derived; /* for FAULT_WRONG_ID */
};

/* Zero-initialise; release with free(verdict.wrong). */
struct table_verdict {
	const struct vcs_hash *hash;
	uint64_t correct;
	uint64_t absent;   /* entries that were taken on trust, and still cannot be checked */
	uint64_t pruned;   /* entries whose object, or one that it needs, is no longer here */
	uint64_t unlisted; /* objects without an entry */
	struct wrong_entry *wrong;
	size_t wrong_count;
	size_t wrong_capacity;
};

/*
 * Derives every entry of the table for @options->hash anew. Wrong entries are no failure; a
 * damaged file or a damaged history is.
 */
MUST_CHECK int table_verify(struct table_verdict *out, struct vcs_repo *repo,
			    const struct convert_options *options, struct vcs_error *err);

#endif
