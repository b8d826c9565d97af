#ifndef OBJECTS_MAP_WRITER_H
#define OBJECTS_MAP_WRITER_H

#include "lib/buffer.h"
#include "lib/sharing.h"
#include "objects/map/table.h"

struct map_original {
	struct vcs_oid own;
	struct span bytes;
};

/* Pairs to store, borrowed as parallel arrays; @picks selects among them as in an oid_view. */
struct map_batch {
	const struct vcs_hash *own_hash;
	const struct vcs_hash *other_hash;
	const struct vcs_oid *own;
	const struct vcs_oid *other;
	const uint8_t *flags; /* NULL if every pair is computed */
	const uint32_t *picks;
	size_t count;
	const struct map_original *originals; /* ignored for pairs that are not picked */
	size_t original_count;
};

/*
 * Adds @batch to its table as one new, synced file; an empty batch creates an empty table.
 * Several processes may do so at once. Repeated pairs are stored once; two pairs that share
 * only one id, in the batch or in the table, are VCS_ECONFLICT, and the message names both.
 * Small files are merged afterwards, as far as that succeeds.
 */
MUST_CHECK int map_write(const char *common_dir, const struct sharing *sharing,
			 const struct map_batch *batch, unsigned threads, struct vcs_error *err);

/*
 * The same for all of the table between @own and @other under @from_common_dir, which nobody else
 * uses. Its files are moved, not rewritten; one that adds nothing stays behind.
 */
MUST_CHECK int map_move(const char *common_dir, const struct sharing *sharing,
			const char *from_common_dir, const struct vcs_hash *own,
			const struct vcs_hash *other, struct vcs_error *err);
/* The same for a table that stays in use. Its files are hard-linked if they can be, else copied. */
MUST_CHECK int map_share(const char *common_dir, const struct sharing *sharing,
			 const char *from_common_dir, const struct vcs_hash *own,
			 const struct vcs_hash *other, struct vcs_error *err);

/* Leaves each table as one file. Readers and writers may run meanwhile. */
MUST_CHECK int map_merge_all(const char *common_dir, const struct sharing *sharing,
			     const struct vcs_hash *own, struct vcs_error *err);

/* Collects a batch pair by pair, and owns it. Set the hashes in @batch and zero the rest. */
struct map_builder {
	struct map_batch batch;
	struct oid_list own;
	struct oid_list other;
	struct buffer flags;
	struct map_original *originals;
	size_t originals_capacity;
};

/* @original may be NULL; it is copied. */
MUST_CHECK int map_builder_add(struct map_builder *builder, const struct map_pair *pair,
			       const struct span *original, struct vcs_error *err);
void map_builder_release(struct map_builder *builder);

#endif
