/*
 * Every kernel against digests that come from elsewhere. vectors/NAME.txt has "#" lines that say
 * from where, and two kinds of vector:
 *
 *   PATTERN SIZE DIGEST   PATTERN, in hexadecimal, repeated to SIZE bytes; "counting" is the bytes
 *                         0, 1, 2 and so on, modulo 251
 *   sweep DIGEST          the SHA-256 of the digests of "counting" at every size from 0 to 1,100
 */

#include "lib/file.h"
#include "lib/hash/blocks.h"
#include "t/unit/hash/support.h"

#define MAX_LENGTH 1100

static void assert_digest(const uint8_t *digest, const struct vcs_hash *algorithm,
			  struct span expected)
{
	char hex[2 * HASH_MAX_DIGEST_SIZE + 1] = { 0 };

	hex_encode(hex, digest, algorithm->digest_size);
	if (!span_is(expected, hex))
		fail_msg("%s gave %s, not %.*s", algorithm->name, hex, SPAN_ARG(expected));
}

static uint8_t *message_of(struct span pattern, size_t size)
{
	uint8_t *message = malloc(MAX_OF(size, 1));
	size_t period = span_is(pattern, "counting") ? 251 : pattern.size / 2;

	assert_non_null(message);
	if (!span_is(pattern, "counting"))
		assert_true(hex_decode(message, pattern.data, MIN_OF(period, size)));
	else
		for (size_t i = 0; i < MIN_OF(period, size); i++)
			message[i] = (uint8_t)i;
	for (size_t i = period; i < size; i++)
		message[i] = message[i - period];
	return message;
}

static void check_vector(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			 struct span line)
{
	uint8_t digests[HASH_MAX_LANES][HASH_MAX_DIGEST_SIZE] = { 0 };
	struct hash_job jobs[HASH_MAX_LANES] = { 0 };
	struct span pattern = { 0 };
	uint64_t size = 0;
	uint8_t *message;

	assert_true(cursor_take_until(&pattern, &line, ' ') && cursor_take_decimal(&size, &line) &&
		    cursor_skip_prefix(&line, " "));
	message = message_of(pattern, size);
	for (size_t i = 0; i < kernel->lanes; i++)
		jobs[i] = (struct hash_job){ .data = message, .size = size, .digest = digests[i] };
	hash_batch_with(algorithm, kernel, jobs, kernel->lanes);
	free(message);
	for (size_t i = 0; i < kernel->lanes; i++)
		assert_digest(digests[i], algorithm, line);
}

static void check_sweep(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			struct span expected)
{
	static uint8_t digests[(MAX_LENGTH + 1) * HASH_MAX_DIGEST_SIZE];
	static struct hash_job jobs[MAX_LENGTH + 1];
	uint8_t *message = message_of(span_of_string("counting"), MAX_LENGTH);
	size_t width = algorithm->digest_size;
	uint8_t digest[HASH_MAX_DIGEST_SIZE];

	for (size_t size = 0; size <= MAX_LENGTH; size++)
		jobs[size] = (struct hash_job){ NULL, 0, message, size, digests + size * width };
	hash_batch_with(algorithm, kernel, jobs, ARRAY_SIZE(jobs));
	hash_buffer(digest, hash_sha256(), digests, ARRAY_SIZE(jobs) * width);
	assert_digest(digest, hash_sha256(), expected);
	free(message);
}

static void check_vectors(const struct vcs_hash *algorithm, const struct hash_kernel *kernel)
{
	struct buffer text = { 0 };
	struct span rest, line;
	size_t checked = 0;
	struct path path;

	assert_int_equal(path_format(&path, NULL, VECTORS "/%s.txt", algorithm->name), 0);
	if (file_read(&text, path.text, NULL))
		fail_msg("%s has no test vectors in %s", algorithm->name, path.text);
	for (rest = buffer_span(&text); cursor_take_line(&line, &rest);) {
		if (!line.size || span_starts_with(line, "#"))
			continue;
		if (cursor_skip_prefix(&line, "sweep "))
			check_sweep(algorithm, kernel, line);
		else
			check_vector(algorithm, kernel, line);
		checked++;
	}
	buffer_release(&text);
	assert_int_not_equal(checked, 0);
}

static void vectors_in_every_lane_of_every_kernel(void **unused UNUSED)
{
	check_all_kernels(check_vectors);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(vectors_in_every_lane_of_every_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
