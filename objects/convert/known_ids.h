#ifndef OBJECTS_CONVERT_KNOWN_IDS_H
#define OBJECTS_CONVERT_KNOWN_IDS_H

/* New ids that are settled before a conversion: by map files, and by the source's own table. */

#include "objects/convert/options.h"
#include "objects/repo/repo.h"

/* Zero-initialise. Once loaded, threads may look ids up at once. */
struct known_ids {
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	const struct map_table *table;	      /* the source's; may be NULL */
	const struct map_table *target_table; /* that of a repository being updated; may be NULL */
	const struct known_ids *shared;	      /* asked last; may be NULL */
	bool absent_only; /* pass over the table's computed pairs, to compute them anew */
	struct oid_set old_ids;
	struct known_id *new_ids; /* by number in @old_ids */
	size_t capacity;
};

MUST_CHECK int known_ids_load(struct known_ids *ids, struct vcs_repo *source,
			      const struct convert_options *options, struct vcs_error *err);
/* The part of that which reads the map files. @ids->from and @ids->to must be set. */
MUST_CHECK int known_ids_add_map_files(struct known_ids *ids, const struct convert_options *options,
				       struct vcs_error *err);
/* @pair->own is the old id. Contradicting what is known already is VCS_ECONFLICT. */
MUST_CHECK int known_ids_add(struct known_ids *ids, const struct map_pair *pair,
			     struct vcs_error *err);
bool known_ids_find(struct map_pair *out, const struct known_ids *ids,
		    const struct vcs_oid *old_id);
void known_ids_release(struct known_ids *ids);

#endif
