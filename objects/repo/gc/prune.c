/* All that gc deletes. */

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"
#include "objects/repo/gc/repack.h"
#include "objects/store/loose.h"

/* A temporary file that nobody has written to for this long has no owner any more. */
#define ABANDONED_SECONDS (24 * 60 * 60)

/* The file beside @path that has @suffix in place of its own. */
static int sibling_path(struct path *out, const char *path, const char *suffix,
			struct vcs_error *err)
{
	return path_format(out, err, "%.*s%s", (int)(strrchr(path, '.') - path), path, suffix);
}

/* When in doubt, it does. */
static bool has_sibling(const char *path, const char *suffix)
{
	struct path sibling;
	struct stat info;

	return sibling_path(&sibling, path, suffix, NULL) || !lstat(sibling.text, &info) ||
	       errno != ENOENT;
}

bool pack_is_kept(const struct pack *pack)
{
	return has_sibling(pack->path, ".keep") || has_sibling(pack->path, ".promisor");
}

static int remove_file(const char *path, struct vcs_error *err)
{
	return unlink(path) && errno != ENOENT ? error_from_errno(err, "cannot remove %s", path) :
						 0;
}

/* The index goes last: readers ignore one that is alone, and it tells the next run to go on. */
static int remove_pack(const char *index_path, struct vcs_error *err)
{
	static const char *const suffixes[] = { ".pack", ".bitmap", ".rev", ".mtimes", ".idx" };
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(suffixes); i++) {
		struct path path;

		rc = sibling_path(&path, index_path, suffixes[i], err);
		if (!rc)
			rc = remove_file(path.text, err);
	}
	return rc;
}

typedef int entry_action(const char *path, const char *name, struct vcs_error *err);

static int each_entry(const char *dir, entry_action *act, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, dir, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;

		rc = path_join(&path, dir, names.items[i], err);
		if (!rc)
			rc = act(path.text, names.items[i], err);
	}
	string_list_release(&names);
	return rc;
}

/* With its bitmaps and layers. It is only a cache, and would name packs that are gone. */
static int remove_multi_pack_index(const char *path, const char *name, struct vcs_error *err)
{
	if (!string_starts_with(name, "multi-pack-index") || string_ends_with(name, ".lock"))
		return 0;
	return path_remove_tree(path, err);
}

/* A .keep file may have appeared meanwhile, and the new pack may have replaced its twin. */
static bool is_redundant(const struct repack *repack, size_t index, const char *new_name)
{
	const struct pack *pack = repack->inventory.packs[index].pack;

	return !repack->packs[index].kept && !pack_is_kept(pack) &&
	       !string_ends_with(pack->path, new_name);
}

static int remove_old_packs(struct repack *repack, struct vcs_error *err)
{
	struct gc_report *report = repack->report;
	struct path new_name;
	int rc = path_format(&new_name, err, "/pack-%s.pack",
			     oid_hex(&report->pack, repack->repo->hash).text);

	for (size_t i = 0; !rc && i < repack->inventory.pack_count; i++) {
		if (!is_redundant(repack, i, new_name.text))
			continue;
		if (!report->removed_packs++)
			rc = each_entry(repack->site->pack_dir.text, remove_multi_pack_index, err);
		if (!rc)
			rc = remove_pack(repack->inventory.packs[i].pack->index_path, err);
	}
	return rc;
}

/* The directories stay, since a writer may be about to use one. */
static int remove_loose(struct repack *repack, struct vcs_error *err)
{
	const struct inventory *inventory = &repack->inventory;
	int rc = 0;

	for (uint32_t number = 0; !rc && number < inventory->count; number++) {
		struct path path;

		if (!(inventory->objects[number].flags & STORED_LOOSE))
			continue;
		rc = loose_path(&path, repack->site->objects_dir, &inventory->ids[number],
				inventory->hash, err);
		if (!rc)
			rc = remove_file(path.text, err);
		repack->report->removed_loose++;
	}
	return rc;
}

/* objects/info/packs tells clients of a plain web server what to download. */
static int update_pack_list(const struct repack *repack, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	struct buffer text = { 0 };
	struct path path;
	size_t count = 0;
	int rc = path_join(&path, repack->site->objects_dir, "info/packs", err);

	if (rc || !path_exists(path.text))
		return rc;
	rc = odb_list_packs(&packs, &count, repack->repo->odb, NULL, NULL, err);
	for (size_t i = 0; !rc && i < count && !packs[i].store; i++)
		buffer_printf(&text, "P %s\n", strrchr(packs[i].pack->path, '/') + 1);
	buffer_append_byte(&text, '\n');
	if (!rc)
		rc = buffer_check(&text, err);
	if (!rc)
		rc = gc_site_replace(repack->site, path.text, buffer_span(&text), err);
	buffer_release(&text);
	free(packs);
	return rc;
}

int repack_prune(struct repack *repack, struct vcs_error *err)
{
	int rc = remove_old_packs(repack, err);

	if (!rc)
		rc = update_pack_list(repack, err);
	return rc ? rc : remove_loose(repack, err);
}

static int remove_if_abandoned(const char *path, const char *name, struct vcs_error *err)
{
	struct stat info;

	if (!string_starts_with(name, "tmp_") || lstat(path, &info) || !S_ISREG(info.st_mode) ||
	    difftime(time(NULL), info.st_mtime) < ABANDONED_SECONDS)
		return 0;
	return remove_file(path, err);
}

static int tidy_pack_entry(const char *path, const char *name, struct vcs_error *err)
{
	if (string_starts_with(name, "pack-") && string_ends_with(name, ".idx") &&
	    !has_sibling(path, ".pack") && !has_sibling(path, ".keep"))
		return remove_pack(path, err);
	return remove_if_abandoned(path, name, err);
}

static int tidy_objects_entry(const char *path, const char *name, struct vcs_error *err)
{
	uint8_t first_byte;

	if (strlen(name) != 2 || !hex_decode(&first_byte, name, 1) || !path_is_directory(path))
		return remove_if_abandoned(path, name, err);
	claim_clear_dir(path);
	return each_entry(path, remove_if_abandoned, err);
}

int prune_leftovers(const struct gc_site *site, struct vcs_error *err)
{
	int rc = each_entry(site->pack_dir.text, tidy_pack_entry, err);

	claim_clear_dir(site->pack_dir.text);
	claim_clear_dir(site->objects_dir);
	return rc ? rc : each_entry(site->objects_dir, tidy_objects_entry, err);
}
