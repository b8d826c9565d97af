#include "objects/store/new_objects.h"

#include <stdlib.h>

#include "objects/pack/pack_writer.h"
#include "objects/store/odb_write.h"

/* Each loose object costs two syncs; each pack slows every later lookup a little. */
#define MAX_LOOSE 16

struct new_object {
	enum vcs_object_type type;
	size_t offset;
	size_t size;
};

int new_objects_add(struct vcs_oid *id, struct new_objects *set, enum vcs_object_type type,
		    const struct buffer *body, struct vcs_error *err)
{
	uint32_t number;
	bool added;
	int rc = buffer_check(body, err);

	if (!rc)
		rc = ARRAY_RESERVE(set->objects, set->capacity, set->ids.list.count + 1, err);
	if (rc)
		return rc;
	*id = object_id(set->hash, type, buffer_span(body));
	rc = oid_set_add(&number, &added, &set->ids, id, err);
	if (rc || !added)
		return rc;
	set->objects[number] = (struct new_object){ type, set->bodies.size, body->size };
	buffer_append_span(&set->bodies, buffer_span(body));
	return buffer_check(&set->bodies, err);
}

static struct span body_of(const struct new_objects *set, uint32_t number)
{
	return span_of(set->bodies.data + set->objects[number].offset, set->objects[number].size);
}

static int store_loose(const struct new_objects *set, const struct oid_view *lacking,
		       struct odb_writer *writer, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < lacking->count; i++) {
		uint32_t number = lacking->picks[i];

		rc = odb_write(writer, &lacking->ids[number], set->objects[number].type,
			       body_of(set, number), err);
	}
	return rc;
}

int new_objects_pack(const struct new_objects *set, const struct oid_view *chosen,
		     const char *objects_dir, struct locks *keep, struct vcs_error *err)
{
	struct pack_writer pack = { .sharing = set->sharing, .keep = keep };
	struct buffer stream = { 0 };
	struct codec codec = { 0 };
	struct path pack_dir;
	int rc = path_join(&pack_dir, objects_dir, "pack", err);

	if (!rc)
		rc = pack_writer_open(&pack, pack_dir.text, set->hash, (uint32_t)chosen->count,
				      err);
	for (size_t i = 0; !rc && i < chosen->count; i++) {
		uint32_t number = chosen->picks[i];
		struct span body = body_of(set, number);

		buffer_clear(&stream);
		rc = codec_deflate(&stream, &codec, body, COMPRESS_FAST, err);
		if (!rc)
			rc = pack_writer_begin_object(&pack, set->objects[number].type, body.size,
						      err);
		if (!rc)
			rc = pack_writer_append(&pack, buffer_span(&stream), err);
	}
	if (!rc)
		rc = pack_writer_finish(NULL, &pack, chosen, 1, err);
	pack_writer_release(&pack);
	buffer_release(&stream);
	codec_release(&codec);
	return rc;
}

int new_objects_store(const struct new_objects *set, const char *objects_dir, struct vcs_error *err)
{
	const struct oid_list *all = &set->ids.list;
	struct odb_writer writer = { .sync = true };
	struct oid_view lacking = { all->ids, NULL, 0 };
	struct odb *odb = NULL;
	uint32_t *picks;
	int rc;

	if (!all->count)
		return 0;
	lacking.picks = picks = array_new(all->count, sizeof(*picks));
	rc = picks ? odb_open(&odb, objects_dir, set->hash, err) : error_no_memory(err);
	writer.odb = odb;
	if (!rc)
		odb_set_sharing(odb, set->sharing);
	for (uint32_t number = 0; !rc && number < all->count; number++) {
		bool stored;

		rc = odb_reuse(&stored, &writer, &all->ids[number], set->objects[number].type,
			       body_of(set, number), err);
		if (!rc && !stored)
			picks[lacking.count++] = number;
	}
	if (!rc)
		rc = lacking.count > MAX_LOOSE ?
			     new_objects_pack(set, &lacking, objects_dir, NULL, err) :
			     store_loose(set, &lacking, &writer, err);
	odb_writer_release(&writer);
	odb_free(odb);
	free(picks);
	return rc;
}

void new_objects_release(struct new_objects *set)
{
	oid_set_release(&set->ids);
	free(set->objects);
	buffer_release(&set->bodies);
	*set = (struct new_objects){ 0 };
}
