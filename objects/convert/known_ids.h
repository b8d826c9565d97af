#ifndef OBJECTS_CONVERT_KNOWN_IDS_H
#define OBJECTS_CONVERT_KNOWN_IDS_H

/* New names that are settled before a conversion: by map files, and by the source's own table. */

#include "objects/convert/options.h"
#include "objects/repo/repo.h"

/* Zero-initialise. Once loaded, threads may look names up at once. */
struct given_names {
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	const struct map_table *table;	      /* the source's; may be NULL */
	const struct map_table *target_table; /* that of a repository being updated; may be NULL */
	bool absent_only; /* pass over the table's computed pairs, to compute them anew */
	struct oid_set old_ids;
	struct given_name *names; /* by number in @old_ids */
	size_t capacity;
};

MUST_CHECK int given_names_load(struct given_names *given, struct vcs_repo *source,
				const struct convert_options *options, struct vcs_error *err);
/* @pair->own is the old id. Contradicting what is known already is VCS_ECONFLICT. */
MUST_CHECK int given_names_add(struct given_names *given, const struct map_pair *pair,
			       struct vcs_error *err);
bool given_names_find(struct map_pair *out, const struct given_names *given,
		      const struct vcs_oid *old_id);
void given_names_release(struct given_names *given);

#endif
