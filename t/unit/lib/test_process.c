#include <signal.h>
#include <stdlib.h>

#include "lib/process.h"
#include "t/unit/lib/harness.h"

#define SCRIPT(text) ((const char *const[]){ "sh", "-c", text, NULL })

static const uint8_t more_than_a_pipe_holds[2 * MIB];

static int status_of(struct process process)
{
	int status = -1;

	assert_ok(process_run(&status, &process, NULL));
	return status;
}

static void full_pipes_do_not_deadlock(void **state UNUSED)
{
	struct span input = span_of(more_than_a_pipe_holds, sizeof(more_than_a_pipe_holds));
	struct buffer output = { 0 }, errors = { 0 };

	assert_ok(status_of((struct process){ .argv = SCRIPT("head -c 300000 /dev/zero >&2; cat"),
					      .input = input,
					      .output = &output,
					      .errors = &errors }));
	assert_true(span_equal(buffer_span(&output), input));
	assert_int_equal(errors.size, 300000);
	buffer_release(&output);
	buffer_release(&errors);
}

static void unread_input_raises_no_signal(void **state UNUSED)
{
	struct span input = span_of(more_than_a_pipe_holds, sizeof(more_than_a_pipe_holds));

	signal(SIGPIPE, SIG_DFL);
	assert_int_equal(status_of((struct process){ .argv = SCRIPT("exit 3"), .input = input }),
			 3);
}

static void the_directory_and_environment_are_the_given_ones(void **state UNUSED)
{
	struct buffer output = { 0 };

	assert_ok(setenv("VALUE", "old", 1));
	assert_ok(setenv("VALUE_KEPT", "kept", 1));
	assert_ok(status_of((struct process){ .argv = SCRIPT("echo $(pwd -P) $VALUE $VALUE_KEPT"),
					      .env = (const char *const[]){ "VALUE=new", NULL },
					      .dir = "/",
					      .output = &output }));
	assert_string_equal(buffer_string(&output), "/ new kept\n");
	buffer_release(&output);
}

static void a_signal_is_a_status(void **state UNUSED)
{
	assert_int_equal(status_of((struct process){ .argv = SCRIPT("kill -9 $$") }),
			 128 + SIGKILL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(full_pipes_do_not_deadlock),
		cmocka_unit_test(unread_input_raises_no_signal),
		cmocka_unit_test(the_directory_and_environment_are_the_given_ones),
		cmocka_unit_test(a_signal_is_a_status),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
