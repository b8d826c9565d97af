/* One thread gathers while others hash and write. */

#include "lib/parallel.h"
#include "objects/pack/hashed_output.h"
#include "t/unit/store/support.h"

#define THREADS 4
/* Twice round the ring of chunks, and a bit. */
#define SIZE (HASHED_OUTPUT_SIZE * 2 * HASHED_OUTPUT_MAX_DEPTH + 12345)
#define PIECE_SIZE 70001

struct relay {
	struct hashed_output *output;
	struct buffer input;
	struct buffer written;
	size_t room; /* of the sink */
	atomic_bool ended;
};

static int take(void *context, struct span chunk, struct vcs_error *err)
{
	struct relay *relay = context;

	if (relay->written.size + chunk.size > relay->room)
		return error_set(err, VCS_EIO, "the disk is full");
	buffer_append_span(&relay->written, chunk);
	return 0;
}

static int take_part(void *context, UNUSED unsigned worker, size_t part, struct vcs_error *err)
{
	struct relay *relay = context;
	struct vcs_oid checksum;
	int rc = 0;

	if (part) {
		while (!rc && !atomic_load(&relay->ended))
			rc = hashed_output_assist(relay->output, err);
		return rc;
	}
	for (size_t at = 0; !rc && at < SIZE; at += PIECE_SIZE)
		rc = hashed_output_write(relay->output, relay->input.data + at,
					 MIN_OF(PIECE_SIZE, SIZE - at), err);
	if (!rc)
		rc = hashed_output_finish(&checksum, relay->output, err);
	atomic_store(&relay->ended, true);
	return rc;
}

static int relay_all(unsigned threads, size_t room)
{
	struct relay relay = { hashed_output_new(NULL, hash_sha256()), .room = room };
	struct hash_state state;
	int rc;

	for (uint64_t word = 0; relay.input.size < SIZE; word++)
		buffer_append(&relay.input, &word, sizeof(word));
	relay.input.size = SIZE;
	relay.output->sink = take;
	relay.output->context = &relay;
	hashed_output_share(relay.output, NULL);
	rc = parallel_for(threads, threads, take_part, &relay, ERR);
	if (!rc) {
		hash_init(&state, hash_sha256());
		hash_update(&state, relay.input.data, SIZE);
		hash_final(buffer_extend(&relay.input, hash_sha256()->digest_size), &state);
		assert_same(buffer_span(&relay.written), buffer_span(&relay.input));
	}
	hashed_output_free(relay.output);
	buffer_release(&relay.input);
	buffer_release(&relay.written);
	return rc;
}

static void test_the_bytes_and_their_checksum_arrive_with_or_without_help(UNUSED void **state)
{
	assert_ok(relay_all(1, SIZE_MAX));
	assert_ok(relay_all(THREADS, SIZE_MAX));
}

static void test_a_failed_write_reaches_the_gathering_thread(UNUSED void **state)
{
	assert_fails(relay_all(1, SIZE / 4), VCS_EIO, "the disk is full");
	assert_fails(relay_all(THREADS, SIZE / 4), VCS_EIO, "the disk is full");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_bytes_and_their_checksum_arrive_with_or_without_help),
		cmocka_unit_test(test_a_failed_write_reaches_the_gathering_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
