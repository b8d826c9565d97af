#include "objects/store/bulk/rebuild.h"

#include <inttypes.h>

#include "objects/pack/delta.h"
#include "objects/store/checked.h"
#include "objects/store/collision.h"

struct stream_hashes {
	struct blob_namer own;
	struct object_hasher other;
};

static int stream_begin(struct stream_hashes *hashes, const struct rebuilder *rebuilder,
			struct walk_object *object, struct vcs_error *err)
{
	int rc;

	object->streamed = true;
	*hashes = (struct stream_hashes){ .other = { .hash = rebuilder->other_hash,
						     .sink = blob_namer_write,
						     .context = &hashes->own } };
	object_hasher_begin(&hashes->other, (struct object_info){ object->type, object->size });
	rc = blob_namer_begin(&hashes->own, rebuilder->inventory->hash,
			      rebuilder->detect_collisions, object->size, err);
	/* A temporary directory that is not there must not pass for a missing object. */
	return rc == VCS_ENOTFOUND ? VCS_EIO : rc;
}

/* @rc is how the streaming went. */
static int stream_end(int rc, struct stream_hashes *hashes, struct rebuilder *rebuilder,
		      struct walk_object *object, struct vcs_error *err)
{
	const struct inventory *inventory = rebuilder->inventory;

	if (!rc) {
		rc = blob_namer_end(&rebuilder->streamed_id, &hashes->own, err);
		if (rc)
			error_prepend(
				err, "blob %s",
				oid_hex(&inventory->ids[object->number], inventory->hash).text);
	}
	if (hashes->other.hash)
		object->other_id = object_id_end(&hashes->other.state);
	blob_namer_release(&hashes->own);
	return rc;
}

static bool is_large_blob(const struct walk_object *object)
{
	return object->type == VCS_OBJECT_BLOB && object->size > OBJECT_STREAM_SIZE;
}

/* For what the inventory cannot place: it was repacked since, or its base is not listed. */
static int read_anywhere(struct walk_object *object, struct buffer *storage,
			 struct rebuilder *rebuilder, bool may_stream, struct vcs_error *err)
{
	const struct vcs_oid *id = &rebuilder->inventory->ids[object->number];
	struct stream_hashes hashes;
	struct object_info info;
	int rc;

	rebuilder->odb.odb = rebuilder->inventory->odb;
	rc = odb_read_info(&info, &rebuilder->odb, id, err);
	if (rc)
		return rc;
	object->size = info.size;
	if (!may_stream || !is_large_blob(object))
		return odb_read(storage, &object->type, &rebuilder->odb, id, err);
	rc = stream_begin(&hashes, rebuilder, object, err);
	if (!rc)
		rc = odb_stream(&rebuilder->odb, id, object_hasher_write, &hashes.other, err);
	return stream_end(rc, &hashes, rebuilder, object, err);
}

static int read_loose(struct walk_object *object, struct buffer *storage,
		      struct rebuilder *rebuilder, bool may_stream, struct vcs_error *err)
{
	const struct inventory *inventory = rebuilder->inventory;
	const char *store =
		odb_store_path(inventory->odb, inventory->objects[object->number].source);
	struct stream_hashes hashes;
	int rc = loose_open(&rebuilder->loose, &rebuilder->codec, store,
			    &inventory->ids[object->number], inventory->hash, err);

	if (rc == VCS_ENOTFOUND)
		return read_anywhere(object, storage, rebuilder, may_stream, err);
	if (rc)
		return rc;
	object->size = rebuilder->loose.size;
	if (!may_stream || !is_large_blob(object))
		return loose_read(storage, &rebuilder->loose, &rebuilder->codec, err);
	rc = stream_begin(&hashes, rebuilder, object, err);
	if (!rc)
		rc = loose_stream(&rebuilder->loose, &rebuilder->codec, object_hasher_write,
				  &hashes.other, err);
	return stream_end(rc, &hashes, rebuilder, object, err);
}

static int read_packed(struct walk_object *object, struct buffer *storage,
		       struct rebuilder *rebuilder, struct span base, bool may_stream,
		       struct vcs_error *err)
{
	const struct stored_object *stored = &rebuilder->inventory->objects[object->number];
	const struct pack *pack = rebuilder->inventory->packs[stored->source].pack;
	struct codec *codec = &rebuilder->codec;
	struct stream_hashes hashes;
	struct pack_entry entry;
	size_t stored_size = 0;
	int rc = pack_entry_parse(&entry, pack, stored->offset, err);

	if (rc)
		return rc;
	/* The forest gives no type to these two, and cuts the members of a cycle from their bases.
	 */
	if (stored->type == VCS_OBJECT_NONE)
		return pack_entry_blame(stored->base == NO_OBJECT ? delta_refuse_cycle(err) :
								    delta_refuse_depth(err),
					pack, &entry, err);
	object->size = entry.size;
	if (stored->base != NO_OBJECT) {
		rc = pack_entry_inflate(&rebuilder->delta, &stored_size, codec, pack, &entry, err);
		if (rc)
			return rc;
		rc = delta_apply(storage, base, buffer_span(&rebuilder->delta), err);
	} else if (may_stream && is_large_blob(object)) {
		rc = stream_begin(&hashes, rebuilder, object, err);
		if (!rc)
			rc = codec_inflate_stream(
				&stored_size, codec, pack_bytes_from(pack, entry.data_offset),
				entry.size, object_hasher_write, &hashes.other, err);
		rc = stream_end(rc, &hashes, rebuilder, object, err);
	} else {
		rc = pack_entry_inflate(storage, &stored_size, codec, pack, &entry, err);
		if (rc)
			return rc;
	}
	object->stored_size = stored_size;
	return rc ? error_wrap(err, rc, "%s at offset %" PRIu64, pack->path, stored->offset) : 0;
}

int rebuild_object(struct walk_object *object, struct buffer *storage, struct rebuilder *rebuilder,
		   struct span base, bool may_stream, struct vcs_error *err)
{
	const struct stored_object *stored = &rebuilder->inventory->objects[object->number];
	int rc;

	object->type = (enum vcs_object_type)stored->type;
	object->streamed = false;
	object->stored_size = 0;
	buffer_clear(storage);
	buffer_clear(&object->notes);
	if (stored->flags & STORED_LOOSE)
		rc = read_loose(object, storage, rebuilder, may_stream, err);
	else if (stored->unrooted)
		rc = read_anywhere(object, storage, rebuilder, may_stream, err);
	else
		rc = read_packed(object, storage, rebuilder, base, may_stream, err);
	object->body = buffer_span(storage);
	if (!object->streamed)
		object->size = storage->size;
	return rc;
}

void rebuilder_release(struct rebuilder *rebuilder)
{
	buffer_release(&rebuilder->delta);
	codec_release(&rebuilder->codec);
	loose_release(&rebuilder->loose);
	odb_reader_release(&rebuilder->odb);
}
