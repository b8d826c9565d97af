/* Adds whole files of one table to another. */

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int new_place(struct path *out, const char *dir, const struct map_file *file,
		     struct vcs_error *err)
{
	return path_join(out, dir, strrchr(file->path, '/') + 1, err);
}

/* Puts the @chosen files of @incoming into @dir. */
typedef int file_carrier(const char *dir, const struct sharing *sharing,
			 const struct map_table *incoming, const struct numbers *chosen,
			 struct vcs_error *err);

static int move_files(const char *dir, const struct sharing *sharing,
		      const struct map_table *incoming, const struct numbers *chosen,
		      struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < chosen->count; i++) {
		const struct map_file *file = &incoming->files[chosen->items[i]];
		struct path to;

		rc = new_place(&to, dir, file, err);
		if (!rc)
			rc = move_file_synced(file->path, to.text, MAP_TEMPORARY_PREFIX, sharing,
					      err);
	}
	return rc;
}

/* A link keeps the mode and owner of the original. */
static bool may_link(const struct map_file *file, const char *dir, const struct sharing *sharing)
{
	struct stat original, place;

	return !(sharing && sharing->mode) && !stat(file->path, &original) && !stat(dir, &place) &&
	       original.st_uid == place.st_uid && original.st_gid == place.st_gid;
}

static int link_files(const char *dir, const struct sharing *sharing,
		      const struct map_table *incoming, const struct numbers *chosen,
		      struct vcs_error *err)
{
	bool linked = true;
	struct path to;
	int rc = sharing_check(sharing, err);

	for (size_t i = 0; !rc && linked && i < chosen->count; i++) {
		const struct map_file *file = &incoming->files[chosen->items[i]];

		rc = new_place(&to, dir, file, err);
		linked = !rc && may_link(file, dir, sharing) &&
			 (!link(file->path, to.text) || errno == EEXIST);
	}
	if (rc)
		return rc;
	return linked ? dir_sync(dir, err) : map_write_union(&to, dir, sharing, incoming, err);
}

static int carry(file_carrier *carrier, const char *common_dir, const struct sharing *sharing,
		 const char *from_common_dir, struct map_table incoming, struct vcs_error *err)
{
	struct numbers chosen = { 0 };
	struct path from, dir;
	int rc = map_table_dir(&from, from_common_dir, incoming.hashes[MAP_OTHER], err);

	if (!rc)
		rc = map_table_dir(&dir, common_dir, incoming.hashes[MAP_OTHER], err);
	if (!rc)
		rc = map_table_load(&incoming, from.text, err);
	if (!rc && incoming.file_count)
		rc = choose_files(&chosen, &incoming, dir.text, err);
	if (!rc && chosen.count)
		rc = dir_create_shared(dir.text, sharing, err);
	if (!rc && chosen.count)
		rc = carrier(dir.text, sharing, &incoming, &chosen, err);
	if (!rc && chosen.count)
		map_merge_small(dir.text, sharing, incoming.hashes);
	free(chosen.items);
	map_table_release(&incoming);
	return rc;
}

int map_move(const char *common_dir, const struct sharing *sharing, const char *from_common_dir,
	     const struct vcs_hash *own, const struct vcs_hash *other, struct vcs_error *err)
{
	return carry(move_files, common_dir, sharing, from_common_dir,
		     (struct map_table){ .hashes = { own, other } }, err);
}

int map_share(const char *common_dir, const struct sharing *sharing, const char *from_common_dir,
	      const struct vcs_hash *own, const struct vcs_hash *other, struct vcs_error *err)
{
	return carry(link_files, common_dir, sharing, from_common_dir,
		     (struct map_table){ .hashes = { own, other } }, err);
}
