/* How single objects are stored: loose files, deltas and deflate. */

#include <stdlib.h>
#include <zlib.h>

#include "lib/deflate_short.h"
#include "objects/pack/delta.h"
#include "objects/store/loose.h"
#include "t/fuzz/fuzz.h"

/* Reading it whole and as a stream, which use different libraries, give the same. */
bool fuzz_loose(const struct fuzz_input *input)
{
	static struct codec codec;
	const struct vcs_oid id = { { 0 } };
	struct buffer file = { 0 }, whole = { 0 }, streamed = { 0 };
	struct loose_object object = { 0 };
	struct path name;
	bool valid;

	if (input->verbatim)
		buffer_append_span(&file, input->bytes);
	else
		REQUIRE(!codec_deflate(&file, &codec, input->bytes, COMPRESS_STORE, &fuzz_error));
	REQUIRE(!loose_path(&name, "loose", &id, input->hash, &fuzz_error));
	scratch_write(name.text, buffer_span(&file));
	valid = accepted(loose_open(&object, &codec, scratch_path("loose").text, &id, input->hash,
				    &fuzz_error));
	if (valid) {
		bool streams =
			accepted(loose_stream(&object, &codec, collect, &streamed, &fuzz_error));

		REQUIRE(streamed.size <= object.size);
		valid = accepted(loose_read(&whole, &object, &codec, &fuzz_error));
		REQUIRE(valid || !streams);
		REQUIRE(!valid || whole.size == object.size);
		REQUIRE(!streams || span_equal(buffer_span(&whole), buffer_span(&streamed)));
	}
	loose_release(&object);
	buffer_release(&file);
	buffer_release(&whole);
	buffer_release(&streamed);
	return valid;
}

static void check_delta_round_trip(struct span base, struct span target)
{
	struct buffer delta = { 0 }, result = { 0 };
	struct delta_index index = { 0 };

	REQUIRE(!delta_index_build(&index, base, &fuzz_error));
	REQUIRE(!delta_create(&delta, &index, target, 2 * target.size + KIB, &fuzz_error));
	if (target.size) {
		REQUIRE(!delta_apply(&result, base, buffer_span(&delta), &fuzz_error));
		REQUIRE(span_equal(buffer_span(&result), target));
	}
	delta_index_release(&index);
	buffer_release(&delta);
	buffer_release(&result);
}

static bool check_delta(struct span base, struct span delta)
{
	struct buffer result = { 0 };
	bool valid = accepted(delta_apply(&result, base, delta, &fuzz_error));
	size_t size;

	if (accepted(delta_result_size(&size, base, delta, &fuzz_error)) && size < 64 * KIB) {
		uint8_t *room = array_new(size, 1);

		REQUIRE(room &&
			valid == accepted(delta_apply_into(room, base, delta, &fuzz_error)));
		REQUIRE(!valid || span_equal(span_of(room, size), buffer_span(&result)));
		if (valid)
			check_delta_round_trip(base, span_of(room, size));
		free(room);
	}
	buffer_release(&result);
	return valid;
}

/* Appends @delta with true sizes in its header; false ones would hide the instructions. */
static void append_with_true_sizes(struct buffer *out, struct span base, struct span delta)
{
	uint64_t base_size, result_size;
	struct delta_op op;

	if (cursor_take_delta_header(&base_size, &result_size, &delta)) {
		result_size = 0;
		for (struct span ops = delta; cursor_take_delta_op(&op, &ops);)
			result_size += op.size;
		delta_put_header(out, base.size, result_size);
	}
	buffer_append_span(out, delta);
}

/* A base, then a delta. The second part also serves as a target to make a delta for. */
bool fuzz_delta(const struct fuzz_input *input)
{
	struct span delta = input->bytes, base = take_part(&delta);
	uint8_t *base_copy = exact_copy(base);
	struct buffer repaired = { 0 };
	bool valid;

	base.data = base_copy;
	check_delta_round_trip(base, delta);
	if (!input->verbatim)
		append_with_true_sizes(&repaired, base, delta);
	valid = check_delta(base, input->verbatim ? delta : buffer_span(&repaired));
	buffer_release(&repaired);
	free(base_copy);
	return valid;
}

/* zlib reads what deflate_short() writes. */
bool fuzz_deflate(const struct fuzz_input *input)
{
	uint8_t inflated[DEFLATE_SHORT_MAX_SIZE], *deflated;
	z_stream stream = { .next_out = inflated, .avail_out = sizeof(inflated) };
	struct span text = input->bytes;

	if (!text.size || text.size > DEFLATE_SHORT_MAX_SIZE)
		return false;
	stream.next_in = deflated = malloc(deflate_short_bound(text.size));
	REQUIRE(deflated && inflateInit2(&stream, -MAX_WBITS) == Z_OK);
	stream.avail_in = (uInt)deflate_short(deflated, text);
	REQUIRE(inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_in);
	REQUIRE(span_equal(span_of(inflated, stream.total_out), text));
	inflateEnd(&stream);
	free(deflated);
	return true;
}
