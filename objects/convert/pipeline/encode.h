#ifndef OBJECTS_CONVERT_PIPELINE_ENCODE_H
#define OBJECTS_CONVERT_PIPELINE_ENCODE_H

/* Turns one converted object into the compressed bytes of a pack entry. */

#include "objects/convert/pipeline/body.h"
#include "objects/pack/delta.h"

/* One thread's. Set @maker.pipeline and zero the rest. */
struct encoder {
	struct body_maker maker;
	struct codec codec;
	struct odb_reader reader;
	struct buffer blob;
	struct buffer delta;
	struct buffer text;
	struct buffer base; /* the body that @index is of */
	uint32_t base_node;
	bool has_base;
	struct delta_index index;
};

struct encoded {
	uint64_t size; /* before compression */
	bool is_delta;
};

/* Appends the zlib stream of @n to @out: a delta of @base, if there is one and it pays. */
MUST_CHECK int encode_object(struct encoded *info, struct buffer *out, struct encoder *encoder,
			     uint32_t n, uint32_t base, struct vcs_error *err);
/* Compresses a blob of @size bytes into @sink, in bounded memory. */
MUST_CHECK int encode_stream(struct encoder *encoder, uint32_t n, uint64_t size, chunk_sink *sink,
			     void *context, struct vcs_error *err);
void encoder_release(struct encoder *encoder);

#endif
