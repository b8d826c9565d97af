#ifndef T_UNIT_LIB_HARNESS_H
#define T_UNIT_LIB_HARNESS_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/compiler.h"

#define assert_ok(call) assert_int_equal((call), 0)

/* A test that runs in an empty directory of its own. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int enter_scratch(void **state);
int leave_scratch(void **state);

/* These go through stdio, not through the code under test. */
void put_file(const char *path, const char *text);
void assert_file_holds(const char *path, const void *data, size_t size);

#endif
