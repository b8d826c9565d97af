#include "lib/compress.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/deflate_short.h"

#define ZLIB_CONST
#include <zlib.h>
#if HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#define CHUNK_SIZE (128 * KIB)
/* At best, two bits stand for a match of 258 bytes. */
#define MAX_RATIO 1032

#define STORED_BLOCK_MAX_SIZE 0xffff
#define STORED_BLOCK_HEADER_SIZE 5
#define ZLIB_HEADER 0x7801 /* deflate, a window of 32 KiB, the lowest level */
#define ZLIB_HEADER_SIZE 2
#define ZLIB_TRAILER_SIZE 4

/* In zlib's numbering, which libdeflate shares. */
static const int levels[] = { [COMPRESS_STORE] = 0, [COMPRESS_FAST] = 1, [COMPRESS_DEFAULT] = 6 };

struct deflater {
	z_stream stream;
	bool ready;
	enum compression level;
	chunk_sink *sink;
	void *context;
	uint8_t *chunk;
};

struct codec_state {
	z_stream inflater;
	bool inflater_ready;
	uint8_t *inflated_chunk;
	struct deflater streaming;
#if HAVE_LIBDEFLATE
	struct libdeflate_decompressor *decompressor;
	struct libdeflate_compressor *compressors[ARRAY_SIZE(levels)];
#else
	struct deflater whole;
#endif
};

int watched_sink_write(void *watched, struct span chunk, struct vcs_error *err)
{
	struct watched_sink *self = watched;
	int rc = self->sink ? self->sink(self->context, chunk, err) : 0;

	self->started = true;
	self->failed = rc != 0;
	return rc;
}

static struct codec_state *state_of(struct codec *codec)
{
	if (!codec->state)
		codec->state = calloc(1, sizeof(*codec->state));
	return codec->state;
}

static int damaged(struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "the compressed data is damaged or cut short");
}

static int wrong_size(uint64_t size, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT,
			 "the data does not inflate to its stated size of %" PRIu64 " bytes", size);
}

/* zlib counts in unsigned ints, so more than that goes in turns. */
static uInt zlib_portion(size_t size)
{
	return (uInt)MIN_OF(size, UINT_MAX);
}

struct inflation {
	z_stream *stream;
	struct span rest;
	bool ended;
};

static int inflation_begin(struct inflation *inflation, struct codec *codec, struct span in,
			   struct vcs_error *err)
{
	struct codec_state *state = state_of(codec);

	if (!state || (state->inflater_ready ? inflateReset(&state->inflater) :
					       inflateInit(&state->inflater)) != Z_OK)
		return error_no_memory(err);
	state->inflater_ready = true;
	*inflation = (struct inflation){ .stream = &state->inflater, .rest = in };
	return 0;
}

/* *@got falls short of @size only at the end of the stream. */
static int inflation_read(uint8_t *out, size_t size, size_t *got, struct inflation *inflation,
			  struct vcs_error *err)
{
	z_stream *stream = inflation->stream;

	for (*got = 0; *got < size && !inflation->ended;) {
		int status;

		stream->next_in = inflation->rest.data;
		stream->avail_in = zlib_portion(inflation->rest.size);
		stream->next_out = out + *got;
		stream->avail_out = zlib_portion(size - *got);
		/* With Z_FINISH, a stream that ends in this call is not copied to the window. */
		status = inflate(stream, Z_FINISH);
		if (status == Z_MEM_ERROR)
			return error_no_memory(err);
		if (status != Z_STREAM_END && status != Z_BUF_ERROR && status != Z_OK)
			return damaged(err);
		cursor_skip(&inflation->rest,
			    zlib_portion(inflation->rest.size) - stream->avail_in);
		*got = (size_t)(stream->next_out - out);
		inflation->ended = status == Z_STREAM_END;
		if (!inflation->ended && stream->avail_out && !inflation->rest.size)
			return damaged(err);
	}
	return 0;
}

/* Checks that nothing follows the @size bytes that were read. */
static int inflation_end(size_t *consumed, struct inflation *inflation, struct span in,
			 uint64_t size, struct vcs_error *err)
{
	uint8_t extra;
	size_t got;
	int rc = inflation_read(&extra, 1, &got, inflation, err);

	*consumed = in.size - inflation->rest.size;
	return !rc && got ? wrong_size(size, err) : rc;
}

int codec_inflate_prefix(uint8_t *out, size_t size, size_t *got, struct codec *codec,
			 struct span in, struct vcs_error *err)
{
	struct inflation inflation;
	int rc = inflation_begin(&inflation, codec, in, err);

	return rc ? rc : inflation_read(out, size, got, &inflation, err);
}

int codec_inflate_stream(size_t *consumed, struct codec *codec, struct span in, uint64_t size,
			 chunk_sink *sink, void *context, struct vcs_error *err)
{
	struct inflation inflation;
	uint8_t *chunk;
	int rc = inflation_begin(&inflation, codec, in, err);

	if (rc)
		return rc;
	if (!codec->state->inflated_chunk)
		codec->state->inflated_chunk = malloc(CHUNK_SIZE);
	chunk = codec->state->inflated_chunk;
	if (!chunk)
		return error_no_memory(err);
	for (uint64_t left = size; !rc && left;) {
		size_t wanted = (size_t)MIN_OF(left, CHUNK_SIZE), got;

		rc = inflation_read(chunk, wanted, &got, &inflation, err);
		if (!rc && got < wanted)
			rc = wrong_size(size, err);
		if (!rc && sink)
			rc = sink(context, span_of(chunk, got), err);
		left -= wanted;
	}
	return rc ? rc : inflation_end(consumed, &inflation, in, size, err);
}

int inflated_size_check(uint64_t size, size_t stored_size, struct vcs_error *err)
{
	if (size / MAX_RATIO <= stored_size)
		return 0;
	return error_set(err, VCS_ECORRUPT,
			 "its stated size of %" PRIu64
			 " bytes is more than %zu compressed bytes can hold",
			 size, stored_size);
}

int codec_inflate_claimed(struct buffer *out, size_t size, size_t *consumed, struct codec *codec,
			  struct span in, struct vcs_error *err)
{
	int rc = inflated_size_check(size, in.size, err);

	buffer_clear(out);
	if (rc)
		return rc;
	if (buffer_extend(out, size))
		return codec_inflate(out->data, size, consumed, codec, in, err);
	rc = codec_inflate_stream(consumed, codec, in, size, NULL, NULL, err);
	return rc ? rc : error_set(err, VCS_ENOMEM, "out of memory for its %zu bytes", size);
}

static int deflater_begin(struct deflater *deflater, enum compression level, chunk_sink *sink,
			  void *context, struct vcs_error *err)
{
	if (deflater->ready && deflater->level != level) {
		deflateEnd(&deflater->stream);
		deflater->ready = false;
	}
	if (!deflater->chunk)
		deflater->chunk = malloc(CHUNK_SIZE);
	if (!deflater->chunk ||
	    (deflater->ready ? deflateReset(&deflater->stream) :
			       deflateInit(&deflater->stream, levels[level])) != Z_OK)
		return error_no_memory(err);
	deflater->ready = true;
	deflater->level = level;
	deflater->sink = sink;
	deflater->context = context;
	return 0;
}

static int deflater_write(struct deflater *deflater, struct span in, bool last,
			  struct vcs_error *err)
{
	z_stream *stream = &deflater->stream;
	int rc = 0;

	do {
		uInt portion = zlib_portion(in.size);

		stream->next_in = in.data;
		stream->avail_in = portion;
		stream->next_out = deflater->chunk;
		stream->avail_out = CHUNK_SIZE;
		if (deflate(stream, last && portion == in.size ? Z_FINISH : Z_NO_FLUSH) ==
		    Z_STREAM_ERROR)
			return error_set(err, VCS_EINVALID, "cannot compress: no stream is open");
		cursor_skip(&in, portion - stream->avail_in);
		if (stream->avail_out < CHUNK_SIZE)
			rc = deflater->sink(
				deflater->context,
				span_of(deflater->chunk, CHUNK_SIZE - stream->avail_out), err);
	} while (!rc && (in.size || !stream->avail_out));
	return rc;
}

static void deflater_release(struct deflater *deflater)
{
	if (deflater->ready)
		deflateEnd(&deflater->stream);
	free(deflater->chunk);
}

int codec_deflate_begin(struct codec *codec, enum compression level, chunk_sink *sink,
			void *context, struct vcs_error *err)
{
	if (!state_of(codec))
		return error_no_memory(err);
	return deflater_begin(&codec->state->streaming, level, sink, context, err);
}

int codec_deflate_write(void *codec, struct span chunk, struct vcs_error *err)
{
	return deflater_write(&((struct codec *)codec)->state->streaming, chunk, false, err);
}

int codec_deflate_end(struct codec *codec, struct vcs_error *err)
{
	return deflater_write(&codec->state->streaming, span_of("", 0), true, err);
}

#if HAVE_LIBDEFLATE

int codec_inflate(uint8_t *out, size_t size, size_t *consumed, struct codec *codec, struct span in,
		  struct vcs_error *err)
{
	struct codec_state *state = state_of(codec);
	enum libdeflate_result result;

	if (state && !state->decompressor)
		state->decompressor = libdeflate_alloc_decompressor();
	if (!state || !state->decompressor)
		return error_no_memory(err);
	result = libdeflate_zlib_decompress_ex(state->decompressor, in.data, in.size, out, size,
					       consumed, NULL);
	if (result == LIBDEFLATE_SUCCESS)
		return 0;
	return result == LIBDEFLATE_BAD_DATA ? damaged(err) : wrong_size(size, err);
}

static int deflate_whole(struct buffer *out, struct codec_state *state, struct span in,
			 enum compression level, struct vcs_error *err)
{
	struct libdeflate_compressor **compressor = &state->compressors[level];
	size_t bound;

	if (!*compressor)
		*compressor = libdeflate_alloc_compressor(levels[level]);
	if (!*compressor)
		return error_no_memory(err);
	bound = libdeflate_zlib_compress_bound(*compressor, in.size);
	if (!buffer_reserve(out, bound))
		return error_no_memory(err);
	out->size += libdeflate_zlib_compress(*compressor, in.size ? in.data : out->data, in.size,
					      out->data + out->size, bound);
	return 0;
}

static void release_whole(struct codec_state *state)
{
	libdeflate_free_decompressor(state->decompressor);
	for (size_t level = 0; level < ARRAY_SIZE(levels); level++)
		libdeflate_free_compressor(state->compressors[level]);
}

#define CRC32 libdeflate_crc32
#define ADLER32 libdeflate_adler32

#else

int codec_inflate(uint8_t *out, size_t size, size_t *consumed, struct codec *codec, struct span in,
		  struct vcs_error *err)
{
	struct inflation inflation;
	size_t got;
	int rc = inflation_begin(&inflation, codec, in, err);

	if (!rc)
		rc = inflation_read(out, size, &got, &inflation, err);
	if (!rc && got < size)
		rc = wrong_size(size, err);
	return rc ? rc : inflation_end(consumed, &inflation, in, size, err);
}

static int append_chunk(void *buffer, struct span chunk, struct vcs_error *err)
{
	buffer_append_span(buffer, chunk);
	return buffer_check(buffer, err);
}

static int deflate_whole(struct buffer *out, struct codec_state *state, struct span in,
			 enum compression level, struct vcs_error *err)
{
	int rc = deflater_begin(&state->whole, level, append_chunk, out, err);

	return rc ? rc : deflater_write(&state->whole, in, true, err);
}

static void release_whole(struct codec_state *state)
{
	deflater_release(&state->whole);
}

#define CRC32 (uint32_t) crc32_z
#define ADLER32 (uint32_t) adler32_z

#endif

/* Wraps @in in stored blocks, which needs no context. */
static int store(struct buffer *out, struct span in, struct vcs_error *err)
{
	size_t blocks = in.size ? (in.size - 1) / STORED_BLOCK_MAX_SIZE + 1 : 1;
	uint32_t checksum = in.size ? ADLER32(1, in.data, in.size) : 1;
	uint8_t *to = buffer_extend(out, ZLIB_HEADER_SIZE + blocks * STORED_BLOCK_HEADER_SIZE +
						 in.size + ZLIB_TRAILER_SIZE);

	if (!to)
		return error_no_memory(err);
	store_be16(to, ZLIB_HEADER);
	to += ZLIB_HEADER_SIZE;
	while (blocks--) {
		size_t size = MIN_OF(in.size, STORED_BLOCK_MAX_SIZE);

		to[0] = !blocks; /* marks the last one */
		store_le32(to + 1, (uint32_t)(size | ~size << 16));
		to += STORED_BLOCK_HEADER_SIZE;
		if (size)
			memcpy(to, in.data, size);
		to += size;
		cursor_skip(&in, size);
	}
	store_be32(to, checksum);
	return 0;
}

static int deflate_short_or_store(struct buffer *out, struct span in, struct vcs_error *err)
{
	uint8_t *to;
	size_t size;

	if (!buffer_reserve(out,
			    ZLIB_HEADER_SIZE + deflate_short_bound(in.size) + ZLIB_TRAILER_SIZE))
		return error_no_memory(err);
	to = out->data + out->size;
	size = deflate_short(to + ZLIB_HEADER_SIZE, in);
	if (size >= STORED_BLOCK_HEADER_SIZE + in.size)
		return store(out, in, err);
	store_be16(to, ZLIB_HEADER);
	store_be32(to + ZLIB_HEADER_SIZE + size, ADLER32(1, in.data, in.size));
	out->size += ZLIB_HEADER_SIZE + size + ZLIB_TRAILER_SIZE;
	return 0;
}

int codec_deflate(struct buffer *out, struct codec *codec, struct span in, enum compression level,
		  struct vcs_error *err)
{
	if (level == COMPRESS_STORE)
		return store(out, in, err);
	if (level == COMPRESS_FAST && in.size && in.size <= DEFLATE_SHORT_MAX_SIZE)
		return deflate_short_or_store(out, in, err);
	return state_of(codec) ? deflate_whole(out, codec->state, in, level, err) :
				 error_no_memory(err);
}

uint32_t crc32_update(uint32_t crc, struct span data)
{
	/* Both libraries take NULL as a request for the initial value. */
	return data.size ? CRC32(crc, data.data, data.size) : crc;
}

void codec_release(struct codec *codec)
{
	struct codec_state *state = codec->state;

	if (!state)
		return;
	if (state->inflater_ready)
		inflateEnd(&state->inflater);
	free(state->inflated_chunk);
	deflater_release(&state->streaming);
	release_whole(state);
	free(state);
	codec->state = NULL;
}
