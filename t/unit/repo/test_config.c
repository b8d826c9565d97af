#include "objects/repo/config/config.h"
#include "objects/repo/config/edit.h"
#include "t/unit/lib/harness.h"

static void values_have_types(UNUSED void **state)
{
	struct config *config;
	struct vcs_error err;
	int64_t number = 0;
	bool flag = false;

	put_file("f", "[a \"B\"]\nflag\nn = -3k\nbig = 9999999999g\ns = \" x\\t\" y \n");
	assert_ok(config_load_file(&config, "f", NULL));
	assert_ok(config_get_bool(&flag, config, "A.B.Flag", NULL));
	assert_true(flag);
	assert_null(config_find(config, "a.b.flag"));
	assert_ok(config_get_int(&number, config, "a.B.n", NULL));
	assert_int_equal(number, -3072);
	assert_int_equal(config_get_int(&number, config, "a.B.big", &err), VCS_EINVALID);
	assert_non_null(strstr(err.message, "f, line 4"));
	assert_string_equal(config_find(config, "a.B.s")->value, " x\t y");
	config_free(config);
}

static void edits_leave_other_bytes_alone(UNUSED void **state)
{
	/* Before, key, value (NULL unsets), after. */
	static const char *const cases[][4] = {
		{ "", "a.S\".k", "v;", "[a \"S\\\"\"]\n\tk = \"v;\"\n" },
		{ "[a]\n K=old # why\n", "a.k", "v", "[a]\n k = v # why\n" },
		{ "[a]\r\nx ;\\\r\n", "a.k", "v", NULL },
		{ "[a] # c\r\n[b]\r\n", "a.k", "v", "[a] # c\r\n\tk = v\r\n[b]\r\n" },
		{ "[a][b]", "a.k", "v", "[a]\n\tk = v\n[b]" },
		{ "[a]\nx = y\\", "a.k", "v", "[a]\nx = y\\\n\n\tk = v\n" },
		{ "[a] k\n\tk = 1\\\n2\nk = 3 # c\nj\n", "a.k", NULL, "[a] \n # c\nj\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *const *row = cases[i];
		struct buffer text = { 0 };
		int rc;

		buffer_append_string(&text, row[0]);
		rc = row[2] ? config_text_set(&text, "f", row[1], row[2], NULL) :
			      config_text_unset(&text, "f", row[1], NULL);
		assert_int_equal(rc, row[3] ? 0 : VCS_EINVALID);
		assert_string_equal(buffer_string(&text), row[3] ? row[3] : row[0]);
		buffer_release(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(values_have_types),
		cmocka_unit_test(edits_leave_other_bytes_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
