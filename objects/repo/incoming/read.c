/* Reads single entries of a pack that has no index. */

#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/repo/incoming/arrival.h"

static int read_whole(struct buffer *out, struct arrival_reader *reader,
		      const struct arrival *arrival, uint32_t number, struct vcs_error *err)
{
	enum vcs_object_type type;
	struct pack_entry entry;
	int rc;

	if (number >= arrival->pack.count) {
		reader->odb.odb = arrival->options->repo->odb;
		return odb_read(out, &type, &reader->odb, &arrival->ids[number], err);
	}
	rc = pack_entry_parse(&entry, &arrival->pack, arrival->offsets[number], err);
	return rc ? rc : pack_entry_inflate(out, NULL, &reader->codec, &arrival->pack, &entry, err);
}

int arrival_patch(struct buffer *out, struct arrival_reader *reader, const struct arrival *arrival,
		  uint32_t number, struct span base, struct vcs_error *err)
{
	const struct pack_entry entry = { .offset = arrival->offsets[number] };
	int rc = read_whole(&reader->delta, reader, arrival, number, err);

	return rc ? rc :
		    pack_entry_blame(delta_apply(out, base, buffer_span(&reader->delta), err),
				     &arrival->pack, &entry, err);
}

int arrival_read(struct buffer *out, struct arrival_reader *reader, const struct arrival *arrival,
		 uint32_t number, struct vcs_error *err)
{
	size_t depth = arrival->entries[number].depth;
	uint32_t *chain = depth ? array_new(depth, sizeof(*chain)) : NULL;
	struct buffer base = { 0 };
	int rc;

	if (depth && !chain)
		return error_no_memory(err);
	for (size_t i = 0; i < depth; i++, number = arrival->entries[number].base)
		chain[i] = number;
	rc = read_whole(out, reader, arrival, number, err);
	while (!rc && depth) {
		struct buffer spare = base;

		base = *out;
		*out = spare;
		rc = arrival_patch(out, reader, arrival, chain[--depth], buffer_span(&base), err);
	}
	buffer_release(&base);
	free(chain);
	return rc;
}

int arrival_stream(struct arrival_reader *reader, const struct arrival *arrival, uint32_t number,
		   chunk_sink *sink, void *context, struct vcs_error *err)
{
	struct pack_entry entry;
	size_t stored;
	int rc = pack_entry_parse(&entry, &arrival->pack, arrival->offsets[number], err);

	return rc ? rc :
		    pack_entry_stream(&stored, &reader->codec, &arrival->pack, &entry, sink,
				      context, err);
}

void arrival_reader_release(struct arrival_reader *reader)
{
	codec_release(&reader->codec);
	buffer_release(&reader->delta);
	odb_reader_release(&reader->odb);
}
