/* What upload-pack sends while it has no pack to send yet. */

#include <semaphore.h>

#include "objects/bridge/server/upload/reply.h"
#include "t/unit/lib/harness.h"

struct listener {
	struct buffer heard;
	sem_t written;
	bool has_left;
};

static int listen_to(void *context, struct span chunk, struct vcs_error *err)
{
	struct listener *listener = context;

	buffer_append_span(&listener->heard, chunk);
	sem_post(&listener->written);
	return listener->has_left ? error_set(err, VCS_EIO, "nobody reads") : 0;
}

/* Stands for a server that is busy until its first keepalive, and then has the pack. */
static int reply_late(struct listener *listener, struct vcs_error *err)
{
	const struct upload_request request = { .side_band_64k = true, .no_progress = true };
	struct wire client = { .peer = "the client", .write = listen_to, listener };
	const struct serving serving = { .client = &client };
	struct reply reply;
	int rc;

	assert_ok(sem_init(&listener->written, 0, 0));
	reply_open(&reply, &serving);
	assert_ok(reply_begin_pack(&reply, &request, 1, err));
	assert_ok(sem_wait(&listener->written));
	rc = progress_enter(reply.output.progress, "Writing", err);
	if (!rc)
		rc = reply_write_pack(&reply, span_of_string("PACK"), err);
	rc = reply_end_pack(&reply, rc, err);
	reply_release(&reply);
	wire_release(&client);
	sem_destroy(&listener->written);
	return rc;
}

static void silence_is_filled_with_empty_packets(UNUSED void **state)
{
	struct listener listener = { 0 };
	struct vcs_error err;

	assert_ok(reply_late(&listener, &err));
	assert_true(span_starts_with(buffer_span(&listener.heard), "0005\1"));
	assert_non_null(strstr(buffer_string(&listener.heard), "0009\1PACK"));
	assert_true(string_ends_with(buffer_string(&listener.heard), "0000"));
	buffer_release(&listener.heard);
}

static void a_keepalive_that_fails_stops_the_work(UNUSED void **state)
{
	struct listener listener = { .has_left = true };
	struct vcs_error err;

	assert_int_equal(reply_late(&listener, &err), VCS_EIO);
	assert_string_equal(err.message, "the client hung up unexpectedly");
	assert_string_equal(buffer_string(&listener.heard), "0005\1");
	buffer_release(&listener.heard);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(silence_is_filled_with_empty_packets),
		cmocka_unit_test(a_keepalive_that_fails_stops_the_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
