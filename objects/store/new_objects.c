#include "objects/store/new_objects.h"

#include <stdlib.h>

#include "objects/pack/emitter.h"
#include "objects/store/odb_write.h"

/* Each loose object costs two syncs; each pack slows every later lookup a little. */
#define MAX_LOOSE 16

struct object_in_memory {
	enum vcs_object_type type;
	size_t offset;
	size_t size;
};

int new_objects_put(struct new_objects *set, const struct vcs_oid *id, enum vcs_object_type type,
		    struct span body, struct vcs_error *err)
{
	uint32_t number;
	bool added;
	int rc = ARRAY_RESERVE(set->objects, set->capacity, set->ids.list.count + 1, err);

	if (!rc && !buffer_reserve(&set->bodies, body.size))
		rc = error_no_memory(err);
	if (!rc)
		rc = oid_set_add(&number, &added, &set->ids, id, err);
	if (rc || !added)
		return rc;
	set->objects[number] = (struct object_in_memory){ type, set->bodies.size, body.size };
	buffer_append_span(&set->bodies, body);
	return 0;
}

int new_objects_add(struct vcs_oid *id, struct new_objects *set, enum vcs_object_type type,
		    const struct buffer *body, struct vcs_error *err)
{
	int rc = buffer_check(body, err);

	if (!rc)
		rc = object_id_checked(id, set->hash, type, buffer_span(body), err);
	return rc ? rc : new_objects_put(set, id, type, buffer_span(body), err);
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

struct chosen_objects {
	const struct new_objects *set;
	const uint32_t *numbers;
};

static int describe(void *context, UNUSED unsigned worker, uint32_t entry, struct pack_item *item,
		    UNUSED struct vcs_error *err)
{
	const struct chosen_objects *chosen = context;

	item->kind = chosen->set->objects[chosen->numbers[entry]].type;
	item->data = body_of(chosen->set, chosen->numbers[entry]);
	item->level = COMPRESS_FAST;
	return 0;
}

int new_objects_pack(const struct new_objects *set, const struct oid_view *chosen,
		     const char *objects_dir, struct locks *keep, struct vcs_error *err)
{
	struct pack_emitter emitter = {
		.source = { &(struct chosen_objects){ set, chosen->picks }, describe },
		.writer = { .sharing = set->sharing, .keep = keep },
	};
	struct path pack_dir;
	int rc = path_join(&pack_dir, objects_dir, "pack", err);

	if (!rc)
		rc = pack_writer_open(&emitter.writer, pack_dir.text, set->hash,
				      (uint32_t)chosen->count, err);
	if (!rc)
		rc = pack_emitter_finish(&emitter, chosen, err);
	pack_emitter_release(&emitter);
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
