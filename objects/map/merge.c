/*
 * Merging takes no lock. A file is removed only once another that holds all of it, and more, is
 * safely on disk, so however merges overlap, the last file of such a chain stays.
 */

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"
#include "objects/map/files.h"

/* So few files cost a lookup less than merging them costs each write. */
#define FEW_FILES 4
#define GROWTH_FACTOR 2
/* No writer that is still alive, on any host, leaves its file untouched for this long. */
#define LEFTOVER_SECONDS (24 * 60 * 60)

/* Numbers the entries of all the files through, one file after the other. */
struct merge {
	const struct map_table *inputs;
	uint32_t *firsts; /* by file: the number of its first entry */
	uint32_t *next;	  /* in the order being filled */
	struct map_original *originals;
};

static const struct map_file *locate(uint32_t *number, const struct merge *merge)
{
	const struct map_file *file = merge->inputs->files;

	while (*number >= file->count)
		*number -= file++->count;
	return file;
}

static const uint8_t *entry_id(const void *context, enum map_side side, uint32_t number)
{
	const struct map_file *file = locate(&number, context);

	return map_file_id(file, side, number);
}

static uint8_t entry_flags(const void *context, uint32_t number)
{
	const struct map_file *file = locate(&number, context);

	return file->flags.data[number];
}

static int note_entry(void *context, const struct map_file *file, uint32_t position,
		      struct vcs_error *err UNUSED)
{
	struct merge *merge = context;

	*merge->next++ = merge->firsts[file - merge->inputs->files] + position;
	return 0;
}

static int number_entries(struct map_source *source, struct merge *merge, struct vcs_error *err)
{
	merge->firsts = array_new(merge->inputs->file_count, sizeof(*merge->firsts));
	if (!merge->firsts)
		return error_no_memory(err);
	for (size_t i = 0; i < merge->inputs->file_count; i++) {
		const struct map_file *file = &merge->inputs->files[i];

		if (file->count > MAP_MAX_PAIRS - source->count)
			return error_set(err, VCS_ELIMIT, "too many pairs for one file");
		merge->firsts[i] = source->count;
		source->count += file->count;
		source->original_count += file->original_count;
	}
	return 0;
}

static int order_entries(struct map_source *source, struct merge *merge, enum map_side side,
			 struct vcs_error *err)
{
	merge->next = source->orders[side] = array_new(source->count, sizeof(uint32_t));
	if (!merge->next)
		return error_no_memory(err);
	return map_table_each_entry(merge->inputs, side, note_entry, merge, err);
}

static int gather_originals(struct map_source *source, struct merge *merge, struct vcs_error *err)
{
	struct map_original *next = array_new(source->original_count, sizeof(*next));
	uint32_t position;

	source->originals = merge->originals = next;
	if (!next)
		return error_no_memory(err);
	for (size_t i = 0; i < merge->inputs->file_count; i++) {
		const struct map_file *file = &merge->inputs->files[i];

		for (uint32_t index = 0; index < file->original_count; index++)
			if (map_file_original_at(&next->bytes, &position, file, index))
				next++->own = map_file_pair(file, position).own;
	}
	return 0;
}

int map_write_union(struct path *path, const char *dir, const struct sharing *sharing,
		    const struct map_table *inputs, struct vcs_error *err)
{
	struct merge merge = { .inputs = inputs };
	struct map_source source = {
		.hashes = { inputs->hashes[MAP_OWN], inputs->hashes[MAP_OTHER] },
		.id = entry_id,
		.flags = entry_flags,
		.context = &merge,
	};
	int rc = number_entries(&source, &merge, err);

	/* Otherwise damage would get a fresh checksum. */
	for (size_t i = 0; !rc && i < inputs->file_count; i++)
		rc = map_file_check(&inputs->files[i], err);
	for (int side = 0; !rc && side < MAP_SIDES; side++)
		rc = order_entries(&source, &merge, side, err);
	if (!rc)
		rc = gather_originals(&source, &merge, err);
	if (!rc)
		rc = map_encode(path, dir, sharing, &source, err);
	free(source.orders[MAP_OWN]);
	free(source.orders[MAP_OTHER]);
	free(merge.firsts);
	free(merge.originals);
	return rc;
}

static int merge_files(const char *dir, const struct sharing *sharing,
		       const struct map_table *inputs, struct vcs_error *err)
{
	struct path merged;
	int rc;

	if (inputs->file_count < 2)
		return 0;
	rc = map_write_union(&merged, dir, sharing, inputs, err);
	for (size_t i = 0; !rc && i < inputs->file_count; i++) {
		const char *path = inputs->files[i].path;

		/* An input that held everything already is also the result. */
		if (strcmp(path, merged.text) != 0 && unlink(path) && errno != ENOENT)
			rc = error_from_errno(err, "cannot remove %s", path);
	}
	return rc ? error_wrap(err, rc, "cannot merge the files in %s", dir) : 0;
}

static int clear_leftovers(const char *dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc;

	claim_clear_dir(dir);
	rc = dir_list_optional(&names, dir, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;
		struct stat info;

		if (!string_starts_with(names.items[i], MAP_TEMPORARY_PREFIX))
			continue;
		rc = path_join(&path, dir, names.items[i], err);
		if (!rc && !lstat(path.text, &info) &&
		    difftime(time(NULL), info.st_mtime) > LEFTOVER_SECONDS)
			rc = path_remove_tree(path.text, err);
	}
	string_list_release(&names);
	return rc;
}

/* A view of the smallest files: from the first that is not far larger than those after it. */
static struct map_table small_files(const struct map_table *table)
{
	struct map_table small = *table;
	uint64_t rest = 0;

	for (size_t i = 0; i < table->file_count; i++)
		rest += table->files[i].data.size;
	for (; small.file_count; small.files++, small.file_count--) {
		rest -= small.files->data.size;
		if (small.files->data.size < GROWTH_FACTOR * rest)
			break;
	}
	return small;
}

void map_merge_small(const char *dir, const struct sharing *sharing,
		     const struct vcs_hash *const hashes[MAP_SIDES])
{
	struct map_table table = { .hashes = { hashes[MAP_OWN], hashes[MAP_OTHER] } };

	clear_leftovers(dir, NULL);
	if (!map_table_load(&table, dir, NULL) && table.file_count > FEW_FILES) {
		struct map_table small = small_files(&table);

		merge_files(dir, sharing, &small, NULL);
	}
	map_table_release(&table);
}

int map_merge_all(const char *common_dir, const struct sharing *sharing, const struct vcs_hash *own,
		  struct vcs_error *err)
{
	struct map_set *set;
	int rc = map_set_open_own(&set, common_dir, own, err);

	for (size_t i = 0; !rc && map_set_at(set, i); i++) {
		const struct map_table *table = map_set_at(set, i);
		struct path dir;

		rc = map_table_dir(&dir, common_dir, table->hashes[MAP_OTHER], err);
		if (!rc)
			rc = clear_leftovers(dir.text, err);
		if (!rc)
			rc = merge_files(dir.text, sharing, table, err);
	}
	map_set_free(set);
	return rc;
}
