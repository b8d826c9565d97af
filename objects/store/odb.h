#ifndef OBJECTS_STORE_ODB_H
#define OBJECTS_STORE_ODB_H

/* A repository's objects: loose and packed, its own and those of its alternates. */

#include "lib/sharing.h"
#include "lib/text.h"
#include "objects/pack/pack.h"
#include "objects/store/alternates.h"

/* Threads may share it. */
struct odb;

/* Cheap: packs are opened when first needed. */
MUST_CHECK int odb_open(struct odb **out, const char *objects_dir, const struct vcs_hash *hash,
			struct vcs_error *err);
MUST_CHECK int odb_open_borrowing(struct odb **out, const char *objects_dir,
				  struct extra_alternates extra, const struct vcs_hash *hash,
				  struct vcs_error *err);
void odb_free(struct odb *odb);
const struct vcs_hash *odb_hash(const struct odb *odb);
/* For what is written to it; NULL at first. @sharing must outlive @odb. */
void odb_set_sharing(struct odb *odb, const struct sharing *sharing);
const struct sharing *odb_sharing(const struct odb *odb);

/* Store 0 is the repository's own objects directory; the others are its alternates. */
size_t odb_store_count(const struct odb *odb);
const char *odb_store_path(const struct odb *odb, size_t store);
/* The alternates that are listed but are no directory. As in git, the rest still works. */
const struct string_list *odb_missing_alternates(const struct odb *odb);

/*
 * Before any lookup. The alternate @store is under another hash, and is treated like a pack that
 * does not open, with the message @why. That is taken over; NULL is a failed allocation.
 */
MUST_CHECK int odb_set_foreign(struct odb *odb, size_t store, char *why, struct vcs_error *err);

struct odb_pack {
	const struct pack *pack; /* lives as long as the odb */
	size_t store;
	bool promisor; /* it came from the remote of a partial clone */
	bool cruft;    /* unreachable objects that git keeps until each expires */
};

/*
 * Looks at the pack directories afresh; *@out, for free(), goes by store, then newest first.
 * A pack that does not open is an error, unless @on_damage is given to be told of it; that must
 * not use the odb. An index without its pack is ignored, as in git.
 */
typedef int odb_damage_visitor(void *context, const struct vcs_error *damage,
			       struct vcs_error *err);
MUST_CHECK int odb_list_packs(struct odb_pack **out, size_t *count, struct odb *odb,
			      odb_damage_visitor *on_damage, void *context, struct vcs_error *err);
/* Appends the path of each pack that has no index, and whose objects are therefore unseen. */
MUST_CHECK int odb_list_unindexed_packs(struct string_list *out, struct odb *odb, size_t store,
					struct vcs_error *err);
/* In id order. */
MUST_CHECK int odb_each_loose(struct odb *odb, size_t store, oid_visitor *visit, void *context,
			      struct vcs_error *err);
/* Appends each distinct id that starts with @prefix, up to @limit of them. */
MUST_CHECK int odb_find_prefix(struct oid_list *out, struct odb *odb,
			       const struct oid_prefix *prefix, size_t limit,
			       struct vcs_error *err);
/* 0 if @id is stored or is the empty tree, else VCS_ENOTFOUND or another error. */
MUST_CHECK int odb_exists(struct odb *odb, const struct vcs_oid *id, struct vcs_error *err);

/* One thread's contexts and cache of delta bases. Set the first two fields and zero the rest. */
struct odb_reader {
	struct odb *odb;
	size_t cache_size; /* in bytes; 0 for the default */
	struct odb_reader_state *state;
};

struct object_info {
	enum vcs_object_type type;
	uint64_t size;
};

/*
 * These look at the directories again before giving VCS_ENOTFOUND, so a repack meanwhile does
 * no harm, and they know the empty tree. They do not check the object against its id.
 * An unreadable copy gives way to another; with an unreadable pack about, a miss is that error.
 */
MUST_CHECK int odb_read_info(struct object_info *out, struct odb_reader *reader,
			     const struct vcs_oid *id, struct vcs_error *err);
/* Replaces @out with the body. */
MUST_CHECK int odb_read(struct buffer *out, enum vcs_object_type *type, struct odb_reader *reader,
			const struct vcs_oid *id, struct vcs_error *err);
/*
 * Passes the body to @sink, in bounded memory unless it is stored as a delta.
 * @sink must not use @reader.
 */
MUST_CHECK int odb_stream(struct odb_reader *reader, const struct vcs_oid *id, chunk_sink *sink,
			  void *context, struct vcs_error *err);
void odb_reader_release(struct odb_reader *reader);

#endif
