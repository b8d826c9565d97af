/*
 * Every deletion that gc makes. git's repackers take no lock, and each deletes in favour of its own
 * new pack, so a copy goes only in favour of one that none of them can mean to delete.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"
#include "lib/newfile.h"
#include "objects/gc/repack.h"
#include "objects/store/loose.h"
#include "objects/store/midx.h"

/* A file this old is assumed to belong to no running program. */
#define LONGEST_JOB_SECONDS (24 * 60 * 60)

/* The file beside @path that has @suffix in place of its own. */
static int sibling_path(struct path *out, const char *path, const char *suffix,
			struct vcs_error *err)
{
	return path_format(out, err, "%.*s%s", (int)(strrchr(path, '.') - path), path, suffix);
}

/* True also if the check fails. */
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

/*
 * A young .keep may be that of a fetch, or may have come after a repack listed the pack. What is
 * in a promisor pack, git only ever moves to another.
 */
bool pack_is_settled(const struct pack *pack)
{
	struct path marker;
	struct stat info;

	if (!sibling_path(&marker, pack->path, ".promisor", NULL) && path_exists(marker.text))
		return true;
	return !sibling_path(&marker, pack->path, ".keep", NULL) && !lstat(marker.text, &info) &&
	       difftime(time(NULL), info.st_mtime) > LONGEST_JOB_SECONDS;
}

static int remove_file(const char *path, struct vcs_error *err)
{
	return unlink(path) && errno != ENOENT ? error_from_errno(err, "cannot remove %s", path) :
						 0;
}

/* The index goes last: readers ignore one that is alone, and it tells the next run to go on. */
static int remove_all_but_the_pack(const struct gc_workspace *workspace, const char *index_path,
				   struct vcs_error *err)
{
	static const char *const suffixes[] = { ".bitmap", ".rev", ".mtimes" };
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(suffixes); i++) {
		struct path path;

		rc = sibling_path(&path, index_path, suffixes[i], err);
		if (!rc && path_exists(path.text))
			rc = remove_file(path.text, err);
	}
	return rc ? rc : gc_workspace_drop_index(workspace, index_path, err);
}

typedef int entry_action(const struct gc_workspace *workspace, const char *path, const char *name,
			 struct vcs_error *err);

static int each_entry(const struct gc_workspace *workspace, const char *dir, entry_action *act,
		      struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, dir, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;

		rc = path_join(&path, dir, names.items[i], err);
		if (!rc)
			rc = act(workspace, path.text, names.items[i], err);
	}
	string_list_release(&names);
	return rc;
}

static int remove_old_packs(struct repack *repack, struct vcs_error *err)
{
	const struct gc_workspace *workspace = repack->workspace;
	int rc = 0;

	for (size_t i = 0; !rc && i < repack->inventory.pack_count; i++) {
		const struct pack *pack = repack->inventory.packs[i].pack;

		/* A .keep file may have appeared meanwhile. */
		if (repack->packs[i].kept || pack_is_kept(pack))
			continue;
		if (!repack->report->removed_packs++)
			rc = midx_remove(workspace->pack_dir.text, err);
		if (!rc)
			rc = remove_file(pack->path, err);
		if (!rc)
			rc = remove_all_but_the_pack(workspace, pack->index_path, err);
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
		rc = loose_path(&path, repack->workspace->objects_dir, &inventory->ids[number],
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
	int rc = path_join(&path, repack->workspace->objects_dir, "info/packs", err);

	if (rc || !path_exists(path.text))
		return rc;
	rc = odb_list_packs(&packs, &count, repack->repo->odb, NULL, NULL, err);
	for (size_t i = 0; !rc && i < count && !packs[i].store; i++)
		buffer_printf(&text, "P %s\n", strrchr(packs[i].pack->path, '/') + 1);
	buffer_append_byte(&text, '\n');
	if (!rc)
		rc = buffer_check(&text, err);
	if (!rc)
		rc = file_replace_shared(path.text, buffer_span(&text), &repack->repo->sharing,
					 err);
	buffer_release(&text);
	free(packs);
	return rc;
}

/* Whether the new pack is a copy of all that it would replace; if so, that is its name. */
static bool changes_nothing(struct vcs_oid *name, const struct repack *repack)
{
	const struct inventory *inventory = &repack->inventory;
	const struct vcs_hash *hash = inventory->hash;
	const struct pack *old = NULL;
	struct span file;

	for (uint32_t number = 0; number < inventory->count; number++)
		if (inventory->objects[number].flags & STORED_LOOSE)
			return false;
	for (size_t i = 0; i < inventory->pack_count; i++) {
		if (repack->packs[i].kept)
			continue;
		if (old)
			return false;
		old = inventory->packs[i].pack;
	}
	if (!old)
		return true;
	file = span_of_string(strrchr(old->path, '/') + 1);
	return !memcmp(old->data.data + old->data.size - hash->digest_size, repack->checksum.bytes,
		       hash->digest_size) &&
	       !pack_verify_data(old, NULL) && !pack_verify_index(old, NULL) &&
	       cursor_skip_prefix(&file, "pack-") && cursor_take_oid(name, &file, hash) &&
	       span_is(file, ".pack");
}

/*
 * A multi-pack-index that git began earlier gives each object to the newest pack, by whole
 * seconds, and `git multi-pack-index expire` then deletes any pack that got none.
 */
static void make_newest(const struct repack *repack)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = time(NULL) } };
	struct path path;
	struct stat info;

	for (size_t i = 0; i < repack->inventory.pack_count; i++)
		if (!stat(repack->inventory.packs[i].pack->path, &info))
			times[1].tv_sec = MAX_OF(times[1].tv_sec, info.st_mtime + 1);
	if (!path_format(&path, NULL, "%s/pack-%s.pack", repack->workspace->scratch_pack_dir.text,
			 oid_hex(&repack->checksum, repack->repo->hash).text))
		utimensat(AT_FDCWD, path.text, times, 0);
}

static int check_still_settled(const struct repack *repack, struct vcs_error *err)
{
	for (size_t i = 0; i < repack->inventory.pack_count; i++) {
		const struct odb_pack *old = &repack->inventory.packs[i];

		if (repack->packs[i].settled && !old->store && !pack_is_settled(old->pack))
			return error_set(
				err, VCS_ENOTFOUND,
				"%s is no longer kept; nothing was deleted, so run gc again",
				old->pack->path);
	}
	return 0;
}

static int replace_packs(struct repack *repack, struct vcs_error *err)
{
	int rc = 0;

	if (repack->count) {
		make_newest(repack);
		rc = gc_workspace_publish(&repack->report->pack, repack->workspace,
					  &repack->checksum, err);
	}
	if (!rc)
		rc = check_still_settled(repack, err);
	return rc ? rc : remove_old_packs(repack, err);
}

/* git's lock keeps out a multi-pack-index that would name the old packs. */
int repack_replace(struct repack *repack, struct vcs_error *err)
{
	struct locks lock = { &repack->repo->sharing, .wait_ms = LOCK_PATIENCE_MS };
	const char *pack_dir = repack->workspace->pack_dir.text;
	struct path path;
	bool stale = false;
	int rc = path_join(&path, pack_dir, MIDX_NAME, err);

	if (!rc)
		rc = locks_take(&lock, path.text, err);
	if (!rc && !changes_nothing(&repack->report->pack, repack))
		rc = replace_packs(repack, err);
	if (!rc)
		rc = midx_is_stale(&stale, pack_dir, err);
	if (!rc && stale)
		rc = midx_remove(pack_dir, err);
	locks_release(&lock);
	if (!rc)
		rc = update_pack_list(repack, err);
	return rc ? rc : remove_loose(repack, err);
}

static int remove_if_abandoned(UNUSED const struct gc_workspace *workspace, const char *path,
			       const char *name, struct vcs_error *err)
{
	struct stat info;

	if (!string_starts_with(name, "tmp_") || lstat(path, &info) || !S_ISREG(info.st_mode) ||
	    difftime(time(NULL), info.st_mtime) < LONGEST_JOB_SECONDS)
		return 0;
	return remove_file(path, err);
}

static int tidy_pack_entry(const struct gc_workspace *workspace, const char *path, const char *name,
			   struct vcs_error *err)
{
	if (string_starts_with(name, "pack-") && string_ends_with(name, ".idx") &&
	    !has_sibling(path, ".pack") && !has_sibling(path, ".keep"))
		return remove_all_but_the_pack(workspace, path, err);
	return remove_if_abandoned(workspace, path, name, err);
}

static int tidy_objects_entry(const struct gc_workspace *workspace, const char *path,
			      const char *name, struct vcs_error *err)
{
	uint8_t first_byte;

	if (strlen(name) != 2 || !hex_decode(&first_byte, name, 1) || !path_is_directory(path))
		return remove_if_abandoned(workspace, path, name, err);
	claim_clear_dir(path);
	return each_entry(workspace, path, remove_if_abandoned, err);
}

int prune_leftovers(const struct gc_workspace *workspace, struct vcs_error *err)
{
	int rc = each_entry(workspace, workspace->pack_dir.text, tidy_pack_entry, err);

	claim_clear_dir(workspace->pack_dir.text);
	claim_clear_dir(workspace->objects_dir);
	return rc ? rc : each_entry(workspace, workspace->objects_dir, tidy_objects_entry, err);
}
