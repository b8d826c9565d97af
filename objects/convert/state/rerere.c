#include "objects/convert/state/rerere.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/small_file.h"
#include "lib/system/system.h"
#include "objects/repo/hashed_files.h"

#define DEFAULT_MARKER_SIZE 7

struct rerere {
	const char *old_dir;
	const char *new_dir;
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	struct oid_set old_ids;
	struct oid_list new_ids; /* by number in @old_ids */
	struct buffer text;
};

/* The length of @line if it has nothing but @mark; otherwise 0. */
static size_t marker_size(struct span line, uint8_t mark)
{
	for (size_t i = 0; i < line.size; i++)
		if (line.data[i] != mark)
			return 0;
	return line.size;
}

/* Each side of each outermost conflict counts, with a NUL after it. A preimage has them sorted. */
static struct vcs_oid conflict_id(struct span preimage, size_t size, const struct vcs_hash *hash)
{
	struct vcs_oid id = { { 0 } };
	struct hash_state state;
	struct span line;
	size_t depth = 0;

	hash_init(&state, hash);
	while (cursor_take_until(&line, &preimage, '\n')) {
		bool closes = depth && marker_size(line, '>') == size;

		if (depth == 1 && (closes || marker_size(line, '=') == size))
			hash_update(&state, "", 1);
		else if (depth)
			hash_update(&state, line.data, line.size + 1);
		depth = depth + (marker_size(line, '<') == size) - closes;
	}
	hash_final(id.bytes, &state);
	return id;
}

/* An attribute sets the size of markers. The old id shows whether a guess at it is right. */
static bool rehash_preimage(struct vcs_oid *out, const struct rerere *rerere,
			    const struct vcs_oid *old_id)
{
	const struct span preimage = buffer_span(&rerere->text);
	size_t sizes[] = { DEFAULT_MARKER_SIZE, 1 };
	struct span rest = preimage, line;

	while (cursor_take_until(&line, &rest, '\n'))
		sizes[1] = MAX_OF(sizes[1], marker_size(line, '<'));
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct vcs_oid computed = conflict_id(preimage, sizes[i], rerere->from);

		if (oid_equal(&computed, old_id)) {
			*out = conflict_id(preimage, sizes[i], rerere->to);
			return true;
		}
	}
	return false;
}

static int read_old(struct rerere *rerere, const char *entry, const char *name, struct path *path,
		    struct vcs_error *err)
{
	int rc = path_format(path, err, "%s/%s/%s", rerere->old_dir, entry, name);

	return rc ? rc : file_read(&rerere->text, path->text, err);
}

/* An entry whose id cannot be computed again is of no use to git, but is kept as it is. */
static int choose_new_dir(struct path *out, struct rerere *rerere, const char *entry,
			  const struct string_list *names, struct vcs_error *err)
{
	const char *hex = strrchr(entry, '/') + 1;
	struct vcs_oid old_id, new_id;
	bool is_id = oid_parse(&old_id, span_of_string(hex), rerere->from), found = false;
	bool added = false;
	struct path path;
	int rc = 0;

	for (size_t i = 0; !rc && is_id && !found && i < names->count; i++) {
		if (!string_starts_with(names->items[i], "preimage"))
			continue;
		rc = read_old(rerere, entry, names->items[i], &path, err);
		found = !rc && rehash_preimage(&new_id, rerere, &old_id);
	}
	if (!found)
		return rc ? rc : path_join(out, rerere->new_dir, entry, err);
	rc = oid_set_add(NULL, &added, &rerere->old_ids, &old_id, err);
	if (!rc && added)
		rc = oid_list_add(&rerere->new_ids, &new_id, err);
	return rc ? rc :
		    path_format(out, err, "%s/" RERERE_CACHE "/%s", rerere->new_dir,
				oid_hex(&new_id, rerere->to).text);
}

/* `git gc` expires resolutions by their time. */
static int copy_file(struct rerere *rerere, const char *entry, const char *name, const char *dir,
		     struct vcs_error *err)
{
	struct newfile file = { 0 };
	struct path from, to;
	struct stat info;
	int rc = read_old(rerere, entry, name, &from, err);

	if (!rc && stat(from.text, &info))
		rc = error_from_errno(err, "cannot examine %s", from.text);
	if (!rc)
		rc = path_join(&to, dir, name, err);
	if (!rc)
		rc = newfile_lock(&file, to.text, err);
	if (!rc && rerere->text.size)
		rc = newfile_write(&file, rerere->text.data, rerere->text.size, err);
	if (!rc)
		rc = commit_with_mtime(&file, stat_mtime(&info), err);
	newfile_release(&file);
	return rc;
}

static int copy_entry(struct rerere *rerere, const char *entry, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path from, to;
	int rc = path_join(&from, rerere->old_dir, entry, err);

	if (!rc)
		rc = dir_list(&names, from.text, err);
	if (!rc)
		rc = choose_new_dir(&to, rerere, entry, &names, err);
	if (!rc)
		rc = dir_create(to.text, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		rc = copy_file(rerere, entry, names.items[i], to.text, err);
	string_list_release(&names);
	return rc;
}

/* Records of "ID[.VARIANT]\tPATH\0". git refuses one with an old id, so the unknown are dropped. */
static void translate_pending(struct buffer *out, const struct rerere *rerere)
{
	struct span in = buffer_span(&rerere->text), record;
	struct vcs_oid id;

	while (cursor_take_until(&record, &in, '\0') &&
	       cursor_take_oid(&id, &record, rerere->from)) {
		uint32_t number = oid_set_find(&rerere->old_ids, &id);

		if (number == OID_SET_ABSENT)
			continue;
		buffer_append_string(out, oid_hex(&rerere->new_ids.ids[number], rerere->to).text);
		buffer_append(out, record.data, record.size + 1);
	}
}

static int write_pending(struct rerere *rerere, const char *prefix, struct vcs_error *err)
{
	struct buffer records = { 0 };
	struct path path;
	int rc = path_format(&path, err, "%s/%s" RERERE_PENDING, rerere->old_dir, prefix);

	if (!rc)
		rc = file_read(&rerere->text, path.text, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	translate_pending(&records, rerere);
	rc = buffer_check(&records, err);
	if (!rc)
		rc = path_format(&path, err, "%s/%s" RERERE_PENDING, rerere->new_dir, prefix);
	if (!rc)
		rc = file_replace(path.text, buffer_span(&records), err);
	buffer_release(&records);
	return rc;
}

int rerere_write(const struct job *job, const struct string_list *prefixes, const char *dir,
		 struct vcs_error *err)
{
	struct rerere rerere = { .old_dir = job->input.source->common_dir,
				 .new_dir = dir,
				 .from = job->input.source->hash,
				 .to = job->input.options->hash };
	struct string_list entries = { 0 };
	int rc = hashed_files_list_rerere(&entries, rerere.old_dir, err);

	for (size_t i = 0; !rc && i < entries.count; i++)
		rc = copy_entry(&rerere, entries.items[i], err);
	for (size_t i = 0; !rc && i < prefixes->count; i++)
		rc = write_pending(&rerere, prefixes->items[i], err);
	string_list_release(&entries);
	oid_set_release(&rerere.old_ids);
	free(rerere.new_ids.ids);
	buffer_release(&rerere.text);
	return rc;
}
