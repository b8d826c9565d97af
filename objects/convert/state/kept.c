/*
 * Keeping the conversion's one pack would keep everything for ever. So kept objects are copied
 * from it into packs of their own, and the next gc drops the first copies.
 */
#include "objects/convert/state/kept.h"

#include <stdlib.h>

#include "objects/convert/pipeline/promised.h"
#include "objects/pack/emitter.h"

struct entry {
	uint64_t offset;
	uint32_t position;
};

struct extract {
	const struct job *job;
	const char *dir; /* of the new repository */
	struct path pack_dir;
	struct odb_reader reader; /* of the new repository */
	const struct pack *whole; /* its only pack so far */
	struct codec codec;
	struct buffer body;

	/* Of the pack being written, in the order of @whole. */
	struct entry *entries;
	uint32_t count;
	struct vcs_oid *ids;
};

static int keep_path(struct path *out, const char *pack_path, struct vcs_error *err)
{
	return path_format(out, err, "%.*s.keep", (int)(strlen(pack_path) - strlen(".pack")),
			   pack_path);
}

static int by_offset(const void *a, const void *b)
{
	const struct entry *first = a, *second = b;

	return (first->offset > second->offset) - (first->offset < second->offset);
}

static int find_entries(struct extract *self, const struct pack *old, struct vcs_error *err)
{
	uint32_t found = 0;
	int rc = 0;

	self->entries = array_new(old->count, sizeof(*self->entries));
	if (!self->entries)
		return error_no_memory(err);
	for (uint32_t at = 0; !rc && at < old->count; at++) {
		struct vcs_oid old_id = oid_from_raw(pack_id_at(old, at), old->hash), id;
		struct entry *entry = &self->entries[found];

		if (!pipeline_new_id(&id, self->job->pipeline, &old_id) ||
		    !pack_find(&entry->position, self->whole, &id))
			continue;
		rc = pack_offset_at(&entry->offset, self->whole, entry->position, err);
		found++;
	}
	qsort(self->entries, found, sizeof(*self->entries), by_offset);
	/* A pack may hold an object twice. */
	for (uint32_t i = self->count = 0; i < found; i++)
		if (!i || self->entries[i].offset != self->entries[i - 1].offset)
			self->entries[self->count++] = self->entries[i];
	return rc;
}

/* An entry is copied as it is, unless it is a delta whose base is not kept with it. */
static int describe(void *context, UNUSED unsigned worker, uint32_t number, struct pack_item *item,
		    struct vcs_error *err)
{
	struct extract *self = context;
	const struct entry *base = NULL;
	enum vcs_object_type type = 0;
	struct pack_entry entry;
	size_t size;
	int rc = pack_entry_parse(&entry, self->whole, self->entries[number].offset, err);

	if (rc)
		return rc;
	if (entry.kind == PACK_OFS_DELTA)
		base = bsearch(&(struct entry){ .offset = entry.base_offset }, self->entries,
			       number, sizeof(*base), by_offset);
	if (!base && pack_entry_is_delta(&entry)) {
		rc = odb_read(&self->body, &type, &self->reader, &self->ids[number], err);
		*item = (struct pack_item){ type, .level = COMPRESS_FAST,
					    .data = buffer_span(&self->body) };
		return rc;
	}
	item->kind = entry.kind;
	item->base_entry = base ? (uint32_t)(base - self->entries) : 0;
	rc = pack_entry_stream(&size, &self->codec, self->whole, &entry, NULL, NULL, err);
	return rc ? rc : pack_item_reuse(item, self->whole, entry.offset, size, err);
}

static int write_pack(struct path *keep, struct extract *self, struct vcs_error *err)
{
	const struct vcs_hash *hash = self->whole->hash;
	struct pack_emitter emitter = { .source = { self, describe } };
	struct vcs_oid checksum, *ids = array_new(self->count, sizeof(*ids));
	int rc;

	if (!ids)
		return error_no_memory(err);
	self->ids = ids;
	for (uint32_t i = 0; i < self->count; i++)
		ids[i] = oid_from_raw(pack_id_at(self->whole, self->entries[i].position), hash);
	rc = pack_writer_open(&emitter.writer, self->pack_dir.text, hash, self->count, err);
	if (!rc)
		rc = pack_emitter_finish(&emitter, &(struct oid_view){ ids, NULL, self->count },
					 err);
	checksum = emitter.checksum;
	pack_emitter_release(&emitter);
	free(ids);
	if (!rc)
		rc = mark_promisor_pack(self->job->pipeline, self->dir, &checksum, err);
	return rc ? rc :
		    path_format(keep, err, "%s/pack-%s.keep", self->pack_dir.text,
				oid_hex(&checksum, hash).text);
}

static int keep_like(struct extract *self, const struct pack *old, const char *old_keep,
		     struct vcs_error *err)
{
	struct path keep;
	int rc = find_entries(self, old, err);

	if (!rc && self->count) {
		rc = self->count == self->whole->count ? keep_path(&keep, self->whole->path, err) :
							 write_pack(&keep, self, err);
		/* It may say why the pack is kept. */
		buffer_clear(&self->body);
		if (!rc && path_is_file(old_keep))
			rc = file_read(&self->body, old_keep, err);
		if (!rc)
			rc = file_replace(keep.text, buffer_span(&self->body), err);
	}
	free(self->entries);
	self->entries = NULL;
	return rc;
}

static int open_target(struct extract *self, const char *dir, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	struct path objects;
	size_t count = 0;
	int rc = path_join(&objects, dir, "objects", err);

	if (!rc)
		rc = path_join(&self->pack_dir, objects.text, "pack", err);
	if (!rc)
		rc = odb_open(&self->reader.odb, objects.text, self->job->input.options->hash, err);
	if (!rc)
		rc = odb_list_packs(&packs, &count, self->reader.odb, NULL, NULL, err);
	if (!rc && count)
		self->whole = packs[0].pack;
	free(packs);
	return rc;
}

int kept_packs_write(const struct job *job, const char *dir, struct vcs_error *err)
{
	struct extract self = { .job = job, .dir = dir };
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc = odb_list_packs(&packs, &count, job->input.source->odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < count && !packs[i].store; i++) {
		struct path keep;

		rc = keep_path(&keep, packs[i].pack->path, err);
		if (rc || !path_exists(keep.text))
			continue;
		if (!self.reader.odb)
			rc = open_target(&self, dir, err);
		if (!rc && self.whole)
			rc = keep_like(&self, packs[i].pack, keep.text, err);
	}
	free(packs);
	buffer_release(&self.body);
	codec_release(&self.codec);
	odb_reader_release(&self.reader);
	odb_free(self.reader.odb);
	return rc;
}
