#include "objects/gc/count_objects.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/dir_tree.h"
#include "objects/store/loose.h"

#define STAT_BLOCK_SIZE 512
#define STRAY "garbage found"

struct counter {
	struct object_counts *counts;
	const struct vcs_hash *hash;
	struct odb_pack *packs;
	size_t pack_count;
};

static int add_garbage(struct object_counts *counts, const char *reason, const char *path,
		       struct vcs_error *err)
{
	struct stat info;

	if (!stat(path, &info))
		counts->garbage_size += (uint64_t)info.st_size;
	return string_list_adopt(&counts->garbage, string_format("%s: %s", reason, path), err);
}

static bool is_packed(const struct counter *counter, const struct vcs_oid *id)
{
	uint32_t position;

	for (size_t i = 0; i < counter->pack_count; i++)
		if (pack_find(&position, counter->packs[i].pack, id))
			return true;
	return false;
}

static int count_loose_file(struct counter *counter, uint8_t first_byte, const char *path,
			    const char *name, struct vcs_error *err)
{
	struct object_counts *counts = counter->counts;
	size_t rest = counter->hash->digest_size - 1;
	struct vcs_oid id = { { first_byte } };
	struct stat info;

	if (lstat(path, &info))
		return 0;
	if (strlen(name) != 2 * rest || !hex_decode(id.bytes + 1, name, rest) ||
	    !S_ISREG(info.st_mode))
		return add_garbage(counts, STRAY, path, err);
	counts->loose++;
	counts->loose_size += (uint64_t)info.st_blocks * STAT_BLOCK_SIZE;
	counts->loose_packed += is_packed(counter, &id);
	return 0;
}

static int count_loose(struct counter *counter, const char *objects_dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	bool present[UINT8_MAX + 1] = { 0 };
	struct path dir, path;
	int rc = loose_list_fanout(present, objects_dir, err);

	for (unsigned byte = 0; !rc && byte <= UINT8_MAX; byte++) {
		if (!present[byte])
			continue;
		rc = path_format(&dir, err, "%s/%02x", objects_dir, byte);
		if (!rc)
			rc = dir_list_optional(&names, dir.text, err);
		for (size_t i = 0; !rc && i < names.count; i++) {
			rc = path_join(&path, dir.text, names.items[i], err);
			if (!rc)
				rc = count_loose_file(counter, (uint8_t)byte, path.text,
						      names.items[i], err);
		}
	}
	string_list_release(&names);
	return rc;
}

/* Why the file at @path does not belong in the pack directory, or NULL if it does. */
static const char *pack_file_fault(const char *path, const char *name)
{
	static const char *const suffixes[] = { ".pack", ".idx",      ".rev",	".bitmap",
						".keep", ".promisor", ".mtimes" };
	static const char *const faults[2][2] = {
		{ "no corresponding .idx or .pack", "no corresponding .idx" },
		{ "no corresponding .pack", NULL },
	};

	if (string_starts_with(name, "multi-pack-index"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		int stem = (int)(strlen(path) - strlen(suffixes[i]));
		struct path index, pack;

		if (string_ends_with(name, suffixes[i]) &&
		    !path_format(&index, NULL, "%.*s.idx", stem, path) &&
		    !path_format(&pack, NULL, "%.*s.pack", stem, path))
			return faults[path_exists(index.text)][path_exists(pack.text)];
	}
	return STRAY;
}

static int find_pack_garbage(struct object_counts *counts, const char *objects_dir,
			     struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path path;
	int rc = dir_add_entries(&names, objects_dir, "pack", NULL, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		const char *fault;

		rc = path_join(&path, objects_dir, names.items[i], err);
		fault = rc ? NULL : pack_file_fault(path.text, names.items[i] + strlen("pack/"));
		if (fault)
			rc = add_garbage(counts, fault, path.text, err);
	}
	string_list_release(&names);
	return rc;
}

int object_counts_read(struct object_counts *out, struct odb *odb, struct vcs_error *err)
{
	struct counter counter = { .counts = out, .hash = odb_hash(odb) };
	int rc = odb_list_packs(&counter.packs, &counter.pack_count, odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < counter.pack_count && !counter.packs[i].store; i++) {
		const struct pack *pack = counter.packs[i].pack;

		out->packs++;
		out->packed += pack->count;
		out->pack_size += pack->data.size + pack->index.size;
	}
	if (!rc)
		rc = find_pack_garbage(out, odb_store_path(odb, 0), err);
	if (!rc)
		rc = count_loose(&counter, odb_store_path(odb, 0), err);
	free(counter.packs);
	return rc;
}
