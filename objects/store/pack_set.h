#ifndef OBJECTS_STORE_PACK_SET_H
#define OBJECTS_STORE_PACK_SET_H

/*
 * The packs of some stores, as they come and go. Lookups use the latest list without a lock, so
 * lists never change, and they and their packs last until the set is released.
 */

#include <pthread.h>
#include <stdatomic.h>

#include "lib/text.h"
#include "objects/store/odb.h"

struct pack_list {
	struct odb_pack *packs; /* by store, then newest first */
	size_t count;
	size_t capacity;
	const struct open_pack **by_path;
	struct pack_list *older;
};

struct pack_set {
	const struct string_list *stores;
	const struct vcs_hash *hash;
	pthread_mutex_t scan_lock;
	_Atomic(struct pack_list *) latest;
	struct open_pack *opened; /* all there ever were */
	char **foreign;		  /* by store, if any is: why its packs are of no use */
};

MUST_CHECK int pack_set_init(struct pack_set *set, const struct string_list *stores,
			     const struct vcs_hash *hash, struct vcs_error *err);
void pack_set_release(struct pack_set *set);

/* Before any scan. Has scans report @why, which this takes over, for the packs of @store. */
MUST_CHECK int pack_set_mark_foreign(struct pack_set *set, size_t store, char *why,
				     struct vcs_error *err);

/* Looks at the directories. @on_damage is as for odb_list_packs(). */
MUST_CHECK int pack_set_scan(const struct pack_list **out, struct pack_set *set,
			     odb_damage_visitor *on_damage, void *context, struct vcs_error *err);
/* The usable packs of the last scan, or of a first one. */
MUST_CHECK int pack_set_latest(const struct pack_list **out, struct pack_set *set,
			       struct vcs_error *err);

/* Appends the path of each pack in @objects_dir that has no index. */
MUST_CHECK int packs_without_index(struct string_list *out, const char *objects_dir,
				   struct vcs_error *err);

#endif
