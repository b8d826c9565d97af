#include "objects/convert/tables/originals.h"

#include <stdlib.h>

#include "lib/temp_dir.h"
#include "objects/convert/tables/published.h"
#include "objects/format/translate.h"

/* The links of one object, by number in both. */
struct link_pairs {
	const struct job *job;
	struct oid_set other;
	struct oid_list own;
};

static int note_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct link_pairs *links = context;
	struct vcs_oid other;
	bool added = false;
	int rc = pipeline_new_or_known_id(&other, links->job->pipeline, &link->id) ?
			 oid_set_add(NULL, &added, &links->other, &other, err) :
			 0;

	return rc || !added ? rc : oid_list_add(&links->own, &link->id, err);
}

static int own_link(struct vcs_oid *out, void *context, const struct object_link *link,
		    struct vcs_error *err)
{
	const struct link_pairs *links = context;
	uint32_t number = oid_set_find(&links->other, &link->id);

	if (number == OID_SET_ABSENT)
		return error_set(err, VCS_ECORRUPT, "the object has no such link");
	*out = links->own.ids[number];
	return 0;
}

static int check_original(const struct map_original *original, const struct job *job,
			  struct odb_reader *reader, struct vcs_error *err)
{
	struct link_pairs links = { .job = job };
	struct translator forward = { job->known.to, job->known.from, own_link, &links, NULL };
	struct buffer body = { 0 }, translated = { 0 };
	enum vcs_object_type type;
	int rc = odb_read(&body, &type, reader, &original->own, err);

	if (!rc)
		rc = object_each_link(type, buffer_span(&body), forward.to, note_link, &links, err);
	if (!rc)
		rc = object_translate(&translated, NULL, &forward, type, original->bytes, err);
	if (rc != VCS_ENOMEM && (rc || !span_equal(buffer_span(&body), buffer_span(&translated))))
		rc = error_set(err, VCS_ECORRUPT, "the original of %s does not translate to it",
			       oid_hex(&original->own, forward.to).text);
	translator_release(&forward);
	buffer_release(&body);
	buffer_release(&translated);
	oid_set_release(&links.other);
	free(links.own.ids);
	return rc;
}

static int keep_used(struct map_builder *additions, const struct map_batch *offered,
		     const struct job *job, struct vcs_error *err)
{
	struct odb_reader reader = { .odb = job->input.source->odb };
	int rc = 0;

	for (size_t i = 0; !rc && i < offered->original_count; i++) {
		const struct map_original *original = &offered->originals[i];
		struct map_pair pair = { .own = original->own };

		if (!pipeline_new_id(&pair.other, job->pipeline, &pair.own))
			continue;
		rc = check_original(original, job, &reader, err);
		if (!rc)
			rc = map_builder_add(additions, &pair, &original->bytes, err);
	}
	odb_reader_release(&reader);
	return published_blame(rc, job->known.to, job->known.from, err);
}

/* The tables of @repo with @offered in them. That goes to @dir, since it is not to be trusted. */
static int open_with(struct map_set **out, struct temp_dir *dir, const struct vcs_repo *repo,
		     const struct map_batch *offered, struct vcs_error *err)
{
	struct string_list lenders = { 0 };
	int rc = temp_dir_create(dir, temporary_dir(), "tmp-originals-", true, err);

	if (!rc)
		rc = map_write(dir->path, NULL, offered, 1, err);
	for (size_t i = 0; !rc && i < repo->table_lenders.count; i++)
		rc = string_list_add(&lenders, repo->table_lenders.items[i], err);
	if (!rc)
		rc = string_list_add(&lenders, dir->path, err);
	if (!rc)
		rc = map_set_open_borrowing(out, repo->common_dir, &lenders, repo->hash, err);
	string_list_release(&lenders);
	return rc;
}

int job_run_with_originals(struct map_builder *additions, struct job *job,
			   struct convert_report *report, struct vcs_error *err)
{
	struct map_builder offered = { .batch = { job->known.from, job->known.to } };
	const struct map_table *recorded = job->known.table;
	struct map_set *maps = NULL;
	struct temp_dir dir = { 0 };
	int rc = published_read_originals(&offered, job->input.source, recorded, err);

	if (!rc && offered.batch.count)
		rc = open_with(&maps, &dir, job->input.source, &offered.batch, err);
	if (!rc && maps)
		job->known.table = map_set_find(maps, job->known.to);
	if (!rc)
		rc = job_run(job, report, err);
	job->known.table = recorded;
	if (!rc)
		rc = keep_used(additions, &offered.batch, job, err);
	if (maps)
		map_set_free(maps);
	temp_dir_release(&dir);
	map_builder_release(&offered);
	return rc;
}
