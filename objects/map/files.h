#ifndef OBJECTS_MAP_FILES_H
#define OBJECTS_MAP_FILES_H

/* A table as the files that it consists of. For objects/map/ alone. */

#include "lib/file.h"
#include "objects/map/file.h"
#include "objects/map/writer.h"

/* Set the hashes and zero the rest. */
struct map_table {
	const struct vcs_hash *hashes[MAP_SIDES];
	struct map_file *files; /* largest first */
	size_t file_count;
};

/* Where the table for @other lives. */
MUST_CHECK int map_table_dir(struct path *out, const char *common_dir, const struct vcs_hash *other,
			     struct vcs_error *err);
/* Opens the files in @dir, if any, whatever merges run meanwhile. */
MUST_CHECK int map_table_load(struct map_table *table, const char *dir, struct vcs_error *err);
void map_table_release(struct map_table *table);

/* As map_set_open(), without what is borrowed. */
MUST_CHECK int map_set_open_own(struct map_set **out, const char *common_dir,
				const struct vcs_hash *own, struct vcs_error *err);

typedef int map_entry_visitor(void *context, const struct map_file *file, uint32_t position,
			      struct vcs_error *err);
/* Every entry of every file by rising id on @side, so a repeated pair comes several times. */
MUST_CHECK int map_table_each_entry(const struct map_table *table, enum map_side side,
				    map_entry_visitor *visit, void *context, struct vcs_error *err);

/* Whether @lent contradicts an id that @table has on trust. */
bool map_tables_disagree(const struct map_table *table, const struct map_table *lent);

/* Describes two pairs that share only one id, and returns VCS_ECONFLICT. */
int map_conflict(const struct vcs_hash *const hashes[MAP_SIDES], const struct map_pair *a,
		 const struct map_pair *b, struct vcs_error *err);

/* Checks the files of @inputs, and writes all their pairs as one in @dir, which is *@path. */
MUST_CHECK int map_write_union(struct path *path, const char *dir, const struct sharing *sharing,
			       const struct map_table *inputs, struct vcs_error *err);
/*
 * Merges files until each is at least twice as large as all the smaller ones together. A failure
 * leaves the table as good as it was; map_merge_all() reports the cause.
 */
void map_merge_small(const char *dir, const struct sharing *sharing,
		     const struct vcs_hash *const hashes[MAP_SIDES]);

/* Numbered pairs, which may repeat, to be streamed into a file from wherever they lie. */
struct map_source {
	const struct vcs_hash *hashes[MAP_SIDES];
	uint32_t count;
	const uint8_t *(*id)(const void *context, enum map_side side, uint32_t number);
	uint8_t (*flags)(const void *context, uint32_t number);
	const void *context;
	/* Every number, by rising id on each side. Encoding overwrites them. */
	uint32_t *orders[MAP_SIDES];
	const struct map_original *originals;
	size_t original_count;
};

/* The file, synced, appears in @dir as *@path. Equal contents give equal bytes and one name. */
MUST_CHECK int map_encode(struct path *path, const char *dir, const struct sharing *sharing,
			  const struct map_source *source, struct vcs_error *err);

#endif
