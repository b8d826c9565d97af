/* Moves the files of a private table into one that others use. */

#include <stdlib.h>

#include "lib/move.h"
#include "objects/map/files.h"

/* *@adds says whether @file has anything that @stored lacks. */
static int compare_file(bool *adds, const struct map_file *file, const struct map_table *stored,
			struct vcs_error *err)
{
	*adds = !stored->file_count || file->original_count;
	for (uint32_t position = 0; stored->file_count && position < file->count; position++) {
		struct map_pair found, pair = map_file_pair(file, position);

		if (!map_table_find(&found, stored, MAP_OWN, &pair.own) &&
		    !map_table_find(&found, stored, MAP_OTHER, &pair.other))
			*adds = true;
		else if (!map_pair_same_ids(&found, &pair))
			return map_conflict(stored->hashes, &found, &pair, err);
		else
			*adds |= map_flags_combine(found.flags, pair.flags) != found.flags;
	}
	return 0;
}

/* All are checked before any is moved, so that a contradiction adds nothing. */
static int choose_files(struct numbers *out, const struct map_table *incoming, const char *dir,
			struct vcs_error *err)
{
	struct map_table stored = { .hashes = { incoming->hashes[MAP_OWN],
						incoming->hashes[MAP_OTHER] } };
	int rc = map_table_load(&stored, dir, err);

	for (uint32_t i = 0; !rc && i < incoming->file_count; i++) {
		bool adds;

		rc = compare_file(&adds, &incoming->files[i], &stored, err);
		if (!rc && adds)
			rc = numbers_add(out, i, err);
	}
	map_table_release(&stored);
	return rc == VCS_ECONFLICT ? error_wrap(err, rc, "cannot add to %s", dir) : rc;
}

static int move_file(const char *dir, const struct sharing *sharing, const struct map_file *file,
		     struct vcs_error *err)
{
	struct path to;
	int rc = dir_create_shared(dir, sharing, err);

	if (!rc)
		rc = path_join(&to, dir, strrchr(file->path, '/') + 1, err);
	return rc ? rc : move_file_synced(file->path, to.text, MAP_TEMPORARY_PREFIX, sharing, err);
}

int map_move(const char *common_dir, const struct sharing *sharing, const char *from_common_dir,
	     const struct vcs_hash *own, const struct vcs_hash *other, struct vcs_error *err)
{
	struct map_table incoming = { .hashes = { own, other } };
	struct numbers chosen = { 0 };
	struct path from, dir;
	int rc = map_table_dir(&from, from_common_dir, other, err);

	if (!rc)
		rc = map_table_dir(&dir, common_dir, other, err);
	if (!rc)
		rc = map_table_load(&incoming, from.text, err);
	if (!rc && incoming.file_count)
		rc = choose_files(&chosen, &incoming, dir.text, err);
	for (size_t i = 0; !rc && i < chosen.count; i++)
		rc = move_file(dir.text, sharing, &incoming.files[chosen.items[i]], err);
	if (!rc && chosen.count)
		map_merge_small(dir.text, sharing, incoming.hashes);
	free(chosen.items);
	map_table_release(&incoming);
	return rc;
}
