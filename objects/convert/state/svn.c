/* A map is a run of records: a revision in four bytes, then a raw id, which may be zero. */
#include "objects/convert/state/svn.h"

#include <stdlib.h>

#include "lib/small_file.h"
#include "objects/repo/tool_files.h"

#define REVISION_SIZE 4

struct svn_map {
	struct buffer bytes;
	bool is_sound; /* otherwise it is carried over as it is */
};

static bool take_record(struct span *revision, struct vcs_oid *id, struct span *in,
			const struct vcs_hash *hash)
{
	struct span record;

	if (!cursor_take(&record, in, REVISION_SIZE + hash->digest_size))
		return false;
	*revision = span_of(record.data, REVISION_SIZE);
	*id = oid_from_raw(record.data + REVISION_SIZE, hash);
	return true;
}

/* The size alone does not tell: three records under SHA-1 are as long as two under SHA-256. */
static bool has_layout_of(struct span map, const struct vcs_hash *hash)
{
	struct span revision;
	struct vcs_oid id;
	int64_t previous = -1;

	while (take_record(&revision, &id, &map, hash)) {
		if (load_be32(revision.data) <= previous)
			return false;
		previous = load_be32(revision.data);
	}
	return !map.size;
}

static int read_map(struct svn_map *out, struct convert_report *report, struct roots *roots,
		    const char *name, struct vcs_error *err)
{
	const struct vcs_repo *repo = roots->job->input.source;
	struct span rest, revision;
	struct vcs_oid id;
	struct path path;
	int rc = path_join(&path, repo->common_dir, name, err);

	if (!rc)
		rc = file_read(&out->bytes, path.text, err);
	if (rc)
		return rc;
	rest = buffer_span(&out->bytes);
	out->is_sound = has_layout_of(rest, repo->hash);
	if (!out->is_sound && !has_layout_of(rest, roots->job->known.to))
		return report_warn(
			report, err,
			"%s is damaged, and is left as it is; move it away, and `git svn fetch` rebuilds it from the git-svn-id lines",
			path.text);
	while (!rc && out->is_sound && take_record(&revision, &id, &rest, repo->hash))
		if (!oid_is_zero(&id))
			rc = roots_add_optional(roots, &id, name, err);
	return rc;
}

int svn_maps_read(struct svn_maps *out, struct convert_report *report, struct roots *roots,
		  struct vcs_error *err)
{
	int rc = tool_files_list_svn_maps(&out->names, roots->job->input.source->common_dir, err);

	if (rc || !out->names.count)
		return rc;
	out->maps = array_new(out->names.count, sizeof(*out->maps));
	if (!out->maps)
		return error_no_memory(err);
	for (size_t i = 0; !rc && i < out->names.count; i++)
		rc = read_map(&out->maps[i], report, roots, out->names.items[i], err);
	return rc;
}

static void translate(struct buffer *out, const struct svn_map *map, const struct job *job)
{
	struct span rest = buffer_span(&map->bytes), revision;
	struct vcs_oid id;

	while (map->is_sound && take_record(&revision, &id, &rest, job->known.from)) {
		id = find_id_or_pad(job, &id);
		buffer_append_span(out, revision);
		buffer_append(out, id.bytes, job->known.to->digest_size);
	}
	buffer_append_span(out, rest);
}

int svn_maps_write(const struct svn_maps *maps, const struct job *job, const char *dir,
		   struct vcs_error *err)
{
	struct buffer bytes = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < maps->names.count; i++) {
		buffer_clear(&bytes);
		translate(&bytes, &maps->maps[i], job);
		rc = file_put_buffer(dir, maps->names.items[i], &bytes, err);
	}
	buffer_release(&bytes);
	return rc;
}

void svn_maps_release(struct svn_maps *maps)
{
	for (size_t i = 0; maps->maps && i < maps->names.count; i++)
		buffer_release(&maps->maps[i].bytes);
	free(maps->maps);
	string_list_release(&maps->names);
	*maps = (struct svn_maps){ 0 };
}
