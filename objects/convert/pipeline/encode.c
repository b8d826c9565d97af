#include "objects/convert/pipeline/encode.h"

#include <stdlib.h>

#include "objects/convert/pipeline/body.h"
#include "objects/convert/pipeline/send.h"
#include "objects/pack/delta.h"
#include "objects/store/bulk/reuse.h"
#include "objects/store/checked.h"

/*
 * Ids do not compress. A tree is worth deflating if it has half as much other text, and this much
 * more to pay for the code tables.
 */
#define MIN_COMPRESSIBLE 96

struct object_encoder {
	_Alignas(CACHE_LINE) struct body_maker maker;
	struct odb_reader reader;
	struct codec codec;
	struct buffer blob;
	struct buffer delta;
	struct buffer text;
	struct buffer base; /* the body that @index is of */
	uint32_t base_node;
	bool has_base;
	struct delta_index index;
};

static const struct vcs_hash *reread_hash(const struct pipeline *pipeline)
{
	return object_id_hash(pipeline->to, pipeline->input.options->skip_detection);
}

/* A blob that is read again is checked again, since the store may give another copy. */
static int check_reread(const struct pipeline *pipeline, uint32_t n, struct vcs_oid actual,
			struct vcs_error *err)
{
	int rc = object_check_collision(&actual, reread_hash(pipeline), node_hex(pipeline, n).text,
					err);

	if (rc || oid_equal(&actual, &pipeline->new_ids[n]))
		return rc;
	return error_set(err, VCS_ECORRUPT,
			 "one copy of blob %s does not match its id; see `vcs fsck`",
			 node_hex(pipeline, n).text);
}

static int make_body(struct span *out, struct object_encoder *encoder, uint32_t n,
		     struct vcs_error *err)
{
	const struct pipeline *pipeline = encoder->maker.pipeline;
	enum vcs_object_type type = node_type(pipeline, n);
	int rc;

	if (type != VCS_OBJECT_BLOB)
		return body_make(out, NULL, &encoder->maker, n, err);
	rc = odb_read(&encoder->blob, &type, &encoder->reader, node_id(pipeline, n), err);
	*out = buffer_span(&encoder->blob);
	return rc ? rc :
		    check_reread(pipeline, n,
				 object_id(reread_hash(pipeline), VCS_OBJECT_BLOB, *out), err);
}

static int index_base(struct object_encoder *encoder, uint32_t base, struct vcs_error *err)
{
	struct span body;
	int rc;

	if (encoder->has_base && encoder->base_node == base)
		return 0;
	rc = make_body(&body, encoder, base, err);
	if (!rc) {
		buffer_clear(&encoder->base);
		buffer_append_span(&encoder->base, body);
		rc = buffer_check(&encoder->base, err);
	}
	if (!rc)
		rc = delta_index_build(&encoder->index, buffer_span(&encoder->base), err);
	encoder->base_node = base;
	encoder->has_base = !rc;
	return rc;
}

/* A tree's recipe is its new delta already, but for the ids. */
static int delta_from_recipe(struct object_encoder *encoder, const struct recipe *recipe,
			     struct vcs_error *err)
{
	const struct pipeline *pipeline = encoder->maker.pipeline;
	const struct link *link = recipe_links(recipe), *links_end = link + recipe->link_count;
	struct buffer *text = &encoder->text;

	buffer_clear(&encoder->delta);
	delta_put_header(&encoder->delta, pipeline->bodies[recipe->base].recipe->size,
			 recipe->size);
	for (uint32_t i = 0; i < recipe->piece_count; i++) {
		const struct piece *piece = &recipe_pieces(recipe)[i];
		uint32_t end = recipe_piece_end(recipe, i);

		if (piece->copied) {
			delta_put_copy(&encoder->delta, piece->source, end - piece->start);
			continue;
		}
		buffer_clear(text);
		buffer_append(text, recipe_text(recipe) + piece->source, end - piece->start);
		if (text->failed)
			return error_no_memory(err);
		for (; link < links_end && link->offset < end; link++)
			memcpy(text->data + (link->offset - piece->start),
			       &pipeline->new_ids[link->target], pipeline->to->digest_size);
		delta_put_insert(&encoder->delta, buffer_span(text));
	}
	return buffer_check(&encoder->delta, err);
}

/* *@out is the object's body, or else a delta of @base. */
static int choose_content(struct span *out, bool *is_delta, struct object_encoder *encoder,
			  uint32_t n, uint32_t base, struct vcs_error *err)
{
	const struct recipe *recipe = node_recipe(encoder->maker.pipeline, n);
	int rc;

	*is_delta = false;
	if (base == NO_OBJECT)
		return make_body(out, encoder, n, err);
	if (recipe && recipe->base == base) {
		rc = delta_from_recipe(encoder, recipe, err);
	} else {
		rc = index_base(encoder, base, err);
		if (!rc)
			rc = make_body(out, encoder, n, err);
		if (!rc)
			rc = delta_create(&encoder->delta, &encoder->index, *out, out->size / 4 * 3,
					  err);
	}
	*is_delta = encoder->delta.size > 0;
	if (*is_delta)
		*out = buffer_span(&encoder->delta);
	return rc;
}

static enum compression choose_compression(const struct pipeline *pipeline, uint32_t n, size_t size)
{
	const struct recipe *recipe = node_recipe(pipeline, n);
	size_t id_bytes;

	if (!recipe)
		return COMPRESS_DEFAULT;
	id_bytes = recipe->link_count * pipeline->to->digest_size;
	if (node_type(pipeline, n) == VCS_OBJECT_TREE &&
	    size < id_bytes + id_bytes / 2 + MIN_COMPRESSIBLE)
		return COMPRESS_STORE;
	return COMPRESS_FAST;
}

/* A shipment's blobs have not been read, so nothing is known of them but where they lie. */
static bool can_be_copied(const struct pipeline *pipeline, uint32_t n)
{
	const struct stored_object *object = &pipeline->inventory.objects[n];

	if (pipeline->shipment)
		return !(object->flags & STORED_LOOSE) && !object->unrooted;
	return pipeline->bodies[n].stored_size > 0;
}

static enum pack_item_form form_of(const struct encoding *encoding, uint32_t n)
{
	const struct stored_object *object = &encoding->pipeline->inventory.objects[n];
	uint32_t base = encoding->layout.bases[n];

	if (object->type != VCS_OBJECT_BLOB)
		return PACK_ITEM_PLAIN;
	/* A blob is the same under every hash, so its stored bytes serve. */
	if (can_be_copied(encoding->pipeline, n) && base == object->base)
		return PACK_ITEM_DEFLATED;
	return base == NO_OBJECT && object->weight > OBJECT_STREAM_SIZE ? PACK_ITEM_STREAMED :
									  PACK_ITEM_PLAIN;
}

static uint64_t weigh(void *context, uint32_t entry)
{
	const struct encoding *encoding = context;
	uint32_t n = encoding->layout.nodes[entry];
	uint64_t weight = encoding->pipeline->inventory.objects[n].weight;

	if (form_of(encoding, n) != PACK_ITEM_PLAIN)
		return 0;
	return encoding->layout.bases[n] == NO_OBJECT ? weight : weight / 16;
}

static void name_base(struct pack_item *item, const struct encoding *encoding, uint32_t base)
{
	const struct shipment *shipment = encoding->pipeline->shipment;

	item->base_entry = encoding->layout.entries[base];
	item->base_id = &encoding->pipeline->new_ids[base];
	item->kind = item->base_entry == NO_OBJECT || (shipment && shipment->no_offset_deltas) ?
			     PACK_REF_DELTA :
			     PACK_OFS_DELTA;
}

static int describe(void *context, unsigned worker, uint32_t entry, struct pack_item *item,
		    struct vcs_error *err)
{
	const struct encoding *encoding = context;
	const struct pipeline *pipeline = encoding->pipeline;
	struct object_encoder *encoder = &encoding->encoders[worker];
	uint32_t n = encoding->layout.nodes[entry], base = encoding->layout.bases[n];
	const struct stored_object *object = &pipeline->inventory.objects[n];
	struct object_info info = { 0 };
	bool is_delta = base != NO_OBJECT;
	int rc;

	item->form = form_of(encoding, n);
	if (item->form == PACK_ITEM_DEFLATED && pipeline->shipment) {
		rc = inventory_reuse(item, &pipeline->inventory, n, &encoder->codec, err);
	} else if (item->form == PACK_ITEM_DEFLATED) {
		rc = pack_item_reuse(item, pipeline->inventory.packs[object->source].pack,
				     object->offset, pipeline->bodies[n].stored_size, err);
	} else if (item->form == PACK_ITEM_STREAMED) {
		rc = odb_read_info(&info, &encoder->reader, node_id(pipeline, n), err);
		item->size = info.size;
		item->level = COMPRESS_FAST;
	} else {
		rc = choose_content(&item->data, &is_delta, encoder, n, base, err);
		item->level = choose_compression(pipeline, n, item->data.size);
	}
	if (is_delta)
		name_base(item, encoding, base);
	else
		item->kind = node_type(pipeline, n);
	return rc;
}

static int stream_blob(void *context, unsigned worker, uint32_t entry, chunk_sink *sink,
		       void *sink_context, struct vcs_error *err)
{
	const struct encoding *encoding = context;
	const struct pipeline *pipeline = encoding->pipeline;
	struct odb_reader *reader = &encoding->encoders[worker].reader;
	uint32_t n = encoding->layout.nodes[entry];
	struct object_hasher hasher = { .hash = reread_hash(pipeline),
					.sink = sink,
					.context = sink_context };
	struct object_info info;
	int rc = odb_read_info(&info, reader, node_id(pipeline, n), err);

	if (rc)
		return rc;
	object_hasher_begin(&hasher, (struct object_info){ VCS_OBJECT_BLOB, info.size });
	rc = odb_stream(reader, node_id(pipeline, n), object_hasher_write, &hasher, err);
	return rc ? rc : check_reread(pipeline, n, object_id_end(&hasher.state), err);
}

int encoding_begin(struct pack_source *out, struct encoding *encoding,
		   const struct pipeline *pipeline, struct vcs_error *err)
{
	*out = (struct pack_source){ encoding, describe, stream_blob, weigh };
	encoding->pipeline = pipeline;
	encoding->encoders = parallel_state_new(pipeline->threads, sizeof(*encoding->encoders));
	if (!encoding->encoders)
		return error_no_memory(err);
	for (unsigned i = 0; i < pipeline->threads; i++) {
		struct object_encoder *encoder = &encoding->encoders[i];

		encoder->maker.pipeline = pipeline;
		encoder->reader.odb = pipeline->inventory.odb;
		encoder->reader.cache_size = pipeline->memory / 4 / pipeline->threads + 1;
	}
	return 0;
}

void encoding_release(struct encoding *encoding)
{
	for (unsigned i = 0; encoding->encoders && i < encoding->pipeline->threads; i++) {
		struct object_encoder *encoder = &encoding->encoders[i];

		body_maker_release(&encoder->maker);
		odb_reader_release(&encoder->reader);
		codec_release(&encoder->codec);
		buffer_release(&encoder->blob);
		buffer_release(&encoder->delta);
		buffer_release(&encoder->text);
		buffer_release(&encoder->base);
		delta_index_release(&encoder->index);
	}
	free(encoding->encoders);
	layout_release(&encoding->layout);
}
