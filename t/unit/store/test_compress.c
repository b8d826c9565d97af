#include <zlib.h>

#include "lib/deflate_short.h"
#include "t/unit/store/support.h"

/* Around a stored block and a chunk of a stream. */
static const size_t sizes[] = { 0, 1, 100, 65535, 65536, 131070, 131072, 300000 };

static void assert_zlib_reads(struct span stream, struct span expected)
{
	struct buffer plain = { 0 };
	uLongf size = expected.size + 1;
	uLong consumed = stream.size;

	assert_int_equal(uncompress2(buffer_extend(&plain, size), &size, stream.data, &consumed),
			 Z_OK);
	assert_int_equal(consumed, stream.size);
	assert_same(span_of(plain.data, size), expected);
	buffer_release(&plain);
}

static void test_zlib_reads_what_we_write(UNUSED void **state)
{
	struct buffer noise = { 0 }, whole = { 0 }, streamed = { 0 };
	struct codec codec = { 0 };
	uint64_t seed = 1;

	append_noise(&noise, sizes[ARRAY_SIZE(sizes) - 1], &seed);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (int level = COMPRESS_STORE; level <= COMPRESS_DEFAULT; level++) {
			struct span plain = span_of(noise.data, sizes[i]), rest = plain, half;

			whole.size = streamed.size = 0;
			assert_true(cursor_take(&half, &rest, plain.size / 2));
			assert_ok(codec_deflate_begin(&codec, level, collect, &streamed, ERR));
			assert_ok(codec_deflate_write(&codec, half, ERR));
			assert_ok(codec_deflate(&whole, &codec, plain, level, ERR));
			assert_ok(codec_deflate_write(&codec, rest, ERR));
			assert_ok(codec_deflate_end(&codec, ERR));
			assert_zlib_reads(buffer_span(&whole), plain);
			assert_zlib_reads(buffer_span(&streamed), plain);
		}
	}
	codec_release(&codec);
	buffer_release(&noise);
	buffer_release(&whole);
	buffer_release(&streamed);
}

static void test_we_read_what_zlib_writes(UNUSED void **state)
{
	struct buffer plain = { 0 }, stream = { 0 }, out = { 0 };
	struct codec codec = { 0 };
	uint64_t seed = 2;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t size = sizes[i], stored_size, consumed, got;
		uint8_t prefix[32];
		struct span in;

		plain.size = stream.size = 0;
		append_noise(&plain, size, &seed);
		append_deflated(&stream, buffer_span(&plain));
		stored_size = stream.size;
		buffer_append_string(&stream, "the next entry");
		in = buffer_span(&stream);

		assert_ok(codec_inflate_claimed(&out, size, &consumed, &codec, in, ERR));
		assert_same(buffer_span(&out), buffer_span(&plain));
		assert_int_equal(consumed, stored_size);
		out.size = consumed = 0;
		assert_ok(codec_inflate_stream(&consumed, &codec, in, size, collect, &out, ERR));
		assert_same(buffer_span(&out), buffer_span(&plain));
		assert_int_equal(consumed, stored_size);
		assert_ok(codec_inflate_prefix(prefix, sizeof(prefix), &got, &codec, in, ERR));
		assert_same(span_of(prefix, got),
			    span_of(plain.data, MIN_OF(size, sizeof(prefix))));
	}
	codec_release(&codec);
	buffer_release(&plain);
	buffer_release(&stream);
	buffer_release(&out);
}

static void assert_refused(struct span in, size_t size)
{
	struct buffer out = { 0 };
	struct codec codec = { 0 };
	size_t consumed;

	assert_int_equal(codec_inflate_stream(&consumed, &codec, in, size, collect, &out, ERR),
			 VCS_ECORRUPT);
	assert_true(out.size <= size);
	assert_int_equal(codec_inflate_claimed(&out, size, &consumed, &codec, in, ERR),
			 VCS_ECORRUPT);
	assert_true(out.capacity < MIB);
	codec_release(&codec);
	buffer_release(&out);
}

static void test_damage_and_wrong_sizes_are_refused(UNUSED void **state)
{
	struct buffer stream = { 0 };

	append_deflated(&stream, BYTES("hello, hello"));
	for (size_t cut = 0; cut < stream.size; cut++)
		assert_refused(span_of(stream.data, cut), 12);
	assert_refused(buffer_span(&stream), 0);
	assert_refused(buffer_span(&stream), 11);
	assert_refused(buffer_span(&stream), 13);
	assert_refused(buffer_span(&stream), 1000 * MIB);
	stream.data[stream.size - 1] ^= 1;
	assert_refused(buffer_span(&stream), 12);
	buffer_release(&stream);
}

static void check_short(struct span plain)
{
	struct buffer stream = { 0 };
	struct codec codec = { 0 };

	assert_int_equal(codec_deflate(&stream, &codec, plain, COMPRESS_FAST, NULL), 0);
	assert_zlib_reads(buffer_span(&stream), plain);
	buffer_release(&stream);
	codec_release(&codec);
}

/* Every length, over alphabets from one letter to all, with repeats near and far. */
static void test_zlib_reads_short_inputs(UNUSED void **state)
{
	struct buffer noise = { 0 };
	uint64_t seed = 2;

	for (size_t size = 1; size <= DEFLATE_SHORT_MAX_SIZE + 1; size++) {
		size_t period = 1 + size * 7 % 601;

		buffer_clear(&noise);
		append_noise(&noise, size, &seed);
		for (size_t i = 0; i < size; i++) {
			if (i >= period && size % 3 && noise.data[i] > size % 32)
				noise.data[i] = noise.data[i - period];
			else
				noise.data[i] =
					(uint8_t)(noise.data[i] % (1 + size * 5 % 256) + size);
		}
		check_short(buffer_span(&noise));
	}
	buffer_release(&noise);
}

/* Counts that grow as Fibonacci's numbers give the longest codewords. */
static void test_zlib_reads_a_lopsided_code(UNUSED void **state)
{
	uint8_t plain[DEFLATE_SHORT_MAX_SIZE];
	size_t size = 0;
	uint32_t seed = 1;

	for (unsigned letter = 0, count = 1, next = 1; size + count <= sizeof(plain) / 2;
	     letter++) {
		unsigned sum = count + next;

		memset(plain + size, (int)letter, count);
		size += count;
		count = next;
		next = sum;
	}
	/* Noise between the letters keeps matches from hiding them. */
	for (size_t i = size; i--;) {
		seed = seed * 1103515245 + 12345;
		plain[2 * i] = plain[i];
		plain[2 * i + 1] = (uint8_t)(128 + (seed >> 16) % 32);
	}
	check_short(span_of(plain, 2 * size));
}

static void test_crc32_has_the_standard_check_value(UNUSED void **state)
{
	uint32_t crc = crc32_update(0, BYTES("1234"));

	crc = crc32_update(crc, span_of(NULL, 0));
	assert_int_equal(crc32_update(crc, BYTES("56789")), 0xcbf43926);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_zlib_reads_what_we_write),
		cmocka_unit_test(test_we_read_what_zlib_writes),
		cmocka_unit_test(test_damage_and_wrong_sizes_are_refused),
		cmocka_unit_test(test_zlib_reads_short_inputs),
		cmocka_unit_test(test_zlib_reads_a_lopsided_code),
		cmocka_unit_test(test_crc32_has_the_standard_check_value),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
