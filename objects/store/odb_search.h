#ifndef OBJECTS_STORE_ODB_SEARCH_H
#define OBJECTS_STORE_ODB_SEARCH_H

/* Finding the copies of an object, for the odb's reader and writer. */

#include "objects/store/odb.h"

struct odb_copy {
	const struct odb_pack *packed; /* NULL for a loose file, which may not exist */
	uint64_t offset;
	const char *objects_dir;
};

struct odb_search {
	struct odb *odb;
	const struct vcs_oid *id;
	/* 0 ends the search, VCS_ENOTFOUND says that no copy is there, and else it is unusable. */
	int (*attempt)(struct odb_search *search, const struct odb_copy *copy,
		       struct vcs_error *err);
	void *context;
	bool known_packs_only; /* a miss is cheap, but may be wrong */
	bool give_up;	       /* an attempt sets it where no other may follow */
};

/*
 * Tries each copy until one will do. Otherwise the result is the first copy's failure, or that of
 * a pack that might have held one, and only then VCS_ENOTFOUND.
 */
MUST_CHECK int odb_search(struct odb_search *search, struct vcs_error *err);

bool odb_is_empty_tree(const struct odb *odb, const struct vcs_oid *id);

#endif
