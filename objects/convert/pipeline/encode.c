#include "objects/convert/pipeline/encode.h"

/*
 * Ids do not compress. A tree is worth deflating if it has half as much other text, and this much
 * more to pay for the code tables.
 */
#define MIN_COMPRESSIBLE 96

/* What is read a second time is checked a second time: it may be another copy. */
static int check_reread(const struct pipeline *pipeline, uint32_t n, struct vcs_oid actual,
			struct vcs_error *err)
{
	if (oid_equal(&actual, &pipeline->new_ids[n]))
		return 0;
	return error_set(err, VCS_ECORRUPT,
			 "one copy of blob %s does not match its name; see `vcs fsck`",
			 node_hex(pipeline, n).text);
}

static int make_body(struct span *out, struct encoder *encoder, uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = encoder->maker.pipeline;
	enum vcs_object_type type = node_type(pipeline, n);
	int rc;

	if (type != VCS_OBJECT_BLOB)
		return body_make(out, NULL, &encoder->maker, n, err);
	rc = odb_read(&encoder->blob, &type, &encoder->reader, node_id(pipeline, n), err);
	*out = buffer_span(&encoder->blob);
	return rc ? rc :
		    check_reread(pipeline, n, object_id(pipeline->to, VCS_OBJECT_BLOB, *out), err);
}

static int index_base(struct encoder *encoder, uint32_t base, struct vcs_error *err)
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
static int delta_from_recipe(struct encoder *encoder, const struct recipe *recipe,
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
static int choose_content(struct span *out, bool *is_delta, struct encoder *encoder, uint32_t n,
			  uint32_t base, struct vcs_error *err)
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

int encode_object(struct encoded *info, struct buffer *out, struct encoder *encoder, uint32_t n,
		  uint32_t base, struct vcs_error *err)
{
	struct span content = { 0 };
	int rc = choose_content(&content, &info->is_delta, encoder, n, base, err);

	if (rc)
		return rc;
	info->size = content.size;
	return codec_deflate(out, &encoder->codec, content,
			     choose_compression(encoder->maker.pipeline, n, content.size), err);
}

struct blob_stream {
	struct hash_state hash;
	struct codec *codec;
};

static int hash_and_deflate(void *context, struct span chunk, struct vcs_error *err)
{
	struct blob_stream *stream = context;

	hash_update(&stream->hash, chunk.data, chunk.size);
	return codec_deflate_write(stream->codec, chunk, err);
}

int encode_stream(struct encoder *encoder, uint32_t n, uint64_t size, chunk_sink *sink,
		  void *context, struct vcs_error *err)
{
	const struct pipeline *pipeline = encoder->maker.pipeline;
	struct blob_stream stream = { .codec = &encoder->codec };
	int rc = codec_deflate_begin(stream.codec, COMPRESS_FAST, sink, context, err);

	object_id_begin(&stream.hash, pipeline->to, VCS_OBJECT_BLOB, size);
	if (!rc)
		rc = odb_stream(&encoder->reader, node_id(pipeline, n), hash_and_deflate, &stream,
				err);
	if (!rc)
		rc = codec_deflate_end(stream.codec, err);
	return rc ? rc : check_reread(pipeline, n, object_id_end(&stream.hash), err);
}

void encoder_release(struct encoder *encoder)
{
	body_maker_release(&encoder->maker);
	codec_release(&encoder->codec);
	odb_reader_release(&encoder->reader);
	buffer_release(&encoder->blob);
	buffer_release(&encoder->delta);
	buffer_release(&encoder->text);
	buffer_release(&encoder->base);
	delta_index_release(&encoder->index);
}
