#include "objects/map/text.h"

#define CHUNK_SIZE (64 * KIB)

struct text_writer {
	const struct vcs_hash *old_hash;
	const struct vcs_hash *new_hash;
	struct buffer chunk;
	chunk_sink *sink;
	void *context;
};

void map_text_append_header(struct buffer *out, const struct vcs_hash *old_hash,
			    const struct vcs_hash *new_hash)
{
	buffer_printf(out, "# " MAP_TEXT_TAG " %d %s %s\n", MAP_TEXT_VERSION, old_hash->name,
		      new_hash->name);
}

void map_text_append_pair(struct buffer *out, const struct map_pair *pair,
			  const struct vcs_hash *old_hash, const struct vcs_hash *new_hash)
{
	buffer_append_string(out, oid_hex(&pair->other, old_hash).text);
	buffer_append_byte(out, ' ');
	buffer_append_string(out, oid_hex(&pair->own, new_hash).text);
	buffer_append_string(out, pair->flags & MAP_PADDED ? " " MAP_TEXT_PADDED "\n" : "\n");
}

static int flush(struct text_writer *writer, struct vcs_error *err)
{
	int rc = buffer_check(&writer->chunk, err);

	if (!rc)
		rc = writer->sink(writer->context, buffer_span(&writer->chunk), err);
	buffer_clear(&writer->chunk);
	return rc;
}

static int write_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct text_writer *writer = context;
	int rc = writer->chunk.size >= CHUNK_SIZE ? flush(writer, err) : 0;

	map_text_append_pair(&writer->chunk, pair, writer->old_hash, writer->new_hash);
	return rc;
}

int map_text_write(const struct map_table *table, chunk_sink *sink, void *context,
		   struct vcs_error *err)
{
	struct text_writer writer = {
		.old_hash = map_table_hash(table, MAP_OTHER),
		.new_hash = map_table_hash(table, MAP_OWN),
		.sink = sink,
		.context = context,
	};
	int rc = map_table_check(table, err);

	map_text_append_header(&writer.chunk, writer.old_hash, writer.new_hash);
	if (!rc)
		rc = map_table_each(table, MAP_OTHER, write_pair, &writer, err);
	if (!rc)
		rc = flush(&writer, err);
	buffer_release(&writer.chunk);
	return rc;
}
