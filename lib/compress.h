#ifndef LIB_COMPRESS_H
#define LIB_COMPRESS_H

/* The zlib format: whole buffers through libdeflate where it is built in, streams through zlib. */

#include "lib/buffer.h"

/* Receives a stream piece by piece. */
typedef int chunk_sink(void *context, struct span chunk, struct vcs_error *err);

/* Passes a stream on and notes what became of it, to tell the sink's failures from the source's. */
struct watched_sink {
	chunk_sink *sink; /* may be NULL */
	void *context;
	bool started;
	bool failed;
};

/* A chunk_sink whose context is the watched_sink. */
MUST_CHECK int watched_sink_write(void *watched, struct span chunk, struct vcs_error *err);

/* One thread's reusable contexts, each made on first use; zero-initialise. */
struct codec {
	struct codec_state *state;
};

enum compression {
	COMPRESS_STORE,	  /* no compression and next to no time, for what is mostly ids */
	COMPRESS_FAST,	  /* what git uses for loose objects */
	COMPRESS_DEFAULT, /* what git uses for packs */
};

void codec_release(struct codec *codec);

/*
 * Inflates the stream at the start of @in, which must give exactly @size bytes; @in may run on
 * past it, and *@consumed says where it ended. Fails with VCS_ECORRUPT; the caller adds the name.
 */
MUST_CHECK int codec_inflate(uint8_t *out, size_t size, size_t *consumed, struct codec *codec,
			     struct span in, struct vcs_error *err);
/*
 * The same into @out, for a @size that may be a lie: one that @in cannot hold allocates nothing,
 * and VCS_ENOMEM is given only if the stream really is that large.
 */
MUST_CHECK int codec_inflate_claimed(struct buffer *out, size_t size, size_t *consumed,
				     struct codec *codec, struct span in, struct vcs_error *err);
/* Fails with VCS_ECORRUPT if no stream of @stored_size bytes inflates to @size. */
MUST_CHECK int inflated_size_check(uint64_t size, size_t stored_size, struct vcs_error *err);
/* Inflates only the first @size bytes, or fewer if the stream ends before. */
MUST_CHECK int codec_inflate_prefix(uint8_t *out, size_t size, size_t *got, struct codec *codec,
				    struct span in, struct vcs_error *err);
/*
 * As codec_inflate(), but in bounded memory. @sink, which must not inflate with @codec, never gets
 * more than @size bytes; without one the stream is only checked.
 */
MUST_CHECK int codec_inflate_stream(size_t *consumed, struct codec *codec, struct span in,
				    uint64_t size, chunk_sink *sink, void *context,
				    struct vcs_error *err);

/* Appends the compressed form of @in to @out. */
MUST_CHECK int codec_deflate(struct buffer *out, struct codec *codec, struct span in,
			     enum compression level, struct vcs_error *err);
/* A stream: begin, write any number of times, end. It may run beside an inflating one. */
MUST_CHECK int codec_deflate_begin(struct codec *codec, enum compression level, chunk_sink *sink,
				   void *context, struct vcs_error *err);
/* A chunk_sink whose context is the codec. */
MUST_CHECK int codec_deflate_write(void *codec, struct span chunk, struct vcs_error *err);
MUST_CHECK int codec_deflate_end(struct codec *codec, struct vcs_error *err);

/* Start with 0. */
uint32_t crc32_update(uint32_t crc, struct span data);

#endif
