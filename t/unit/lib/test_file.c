#include <sys/stat.h>
#include <unistd.h>

#include "lib/file.h"
#include "t/unit/lib/harness.h"

static void parents_are_those_of_dirname(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "a/b", "a" }, { "a//b//", "a" }, { "a", "." }, { "a/", "." },
		{ "/a", "/" },	{ "/", "/" },	   { "", "." },	 { "/a/b/c", "/a/b" },
	};
	struct path path;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_ok(path_parent(&path, cases[i][0], NULL));
		assert_string_equal(path.text, cases[i][1]);
	}
}

static void paths_are_joined_and_never_cut(UNUSED void **state)
{
	struct path path;

	assert_ok(path_join(&path, "a/", "b", NULL));
	assert_string_equal(path.text, "a/b");
	assert_ok(path_join(&path, "a", "/b", NULL));
	assert_string_equal(path.text, "/b");
	assert_ok(path_format(&path, NULL, "%*s", PATH_MAX - 1, ""));
	assert_int_equal(path_format(&path, NULL, "%*s", PATH_MAX, ""), VCS_ELIMIT);
}

static void reading_and_mapping_give_the_contents(UNUSED void **state)
{
	static const char *const texts[] = { "longer than the next\n", "x", "" };
	struct buffer buffer = { 0 };
	struct span mapping;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		put_file("file", texts[i]);
		assert_ok(file_read(&buffer, "file", NULL));
		assert_string_equal(buffer_string(&buffer), texts[i]);
		assert_ok(file_map(&mapping, "file", NULL));
		assert_true(span_is(mapping, texts[i]));
		file_unmap(&mapping);
	}
	buffer_release(&buffer);
}

static void only_regular_files_are_read(UNUSED void **state)
{
	struct buffer buffer = { 0 };
	struct vcs_error err;

	assert_int_equal(file_read(&buffer, "absent", &err), VCS_ENOTFOUND);
	assert_non_null(strstr(err.message, "absent"));
	assert_int_equal(file_read(&buffer, ".", &err), VCS_EIO);
	assert_ok(mkfifo("fifo", 0600));
	assert_int_equal(file_read(&buffer, "fifo", &err), VCS_EIO);
	buffer_release(&buffer);
}

static void a_pipe_is_read_to_its_end(UNUSED void **state)
{
	struct buffer buffer = { 0 };
	char sent[3000];
	int ends[2];

	memset(sent, 'p', sizeof(sent));
	assert_ok(pipe(ends));
	assert_ok(fd_write(ends[1], sent, sizeof(sent), "pipe", NULL));
	close(ends[1]);
	assert_ok(fd_read_all(&buffer, ends[0], "pipe", NULL));
	close(ends[0]);
	assert_true(span_equal(buffer_span(&buffer), span_of(sent, sizeof(sent))));
	buffer_release(&buffer);
}

static void directories_are_created_and_listed_in_order(UNUSED void **state)
{
	struct string_list names = { 0 };

	assert_ok(dir_create("top//b/deep/", NULL));
	assert_ok(dir_create("top/b", NULL));
	assert_true(path_is_directory("top/b/deep"));
	put_file("top/c", "");
	put_file("top/.a", "");
	assert_int_not_equal(dir_create("top/c", NULL), 0);

	assert_ok(dir_list(&names, "top", NULL));
	assert_int_equal(names.count, 3);
	assert_string_equal(names.items[0], ".a");
	assert_string_equal(names.items[1], "b");
	assert_string_equal(names.items[2], "c");
	assert_int_equal(dir_list(&names, "absent", NULL), VCS_ENOTFOUND);
	assert_ok(dir_list_optional(&names, "absent", NULL));
	assert_int_equal(names.count, 0);
}

static void removing_a_tree_follows_no_link(UNUSED void **state)
{
	assert_ok(dir_create("doomed/a/b", NULL));
	assert_ok(dir_create("outside", NULL));
	put_file("doomed/a/b/file", "");
	put_file("outside/precious", "kept");
	assert_ok(symlink("../../outside", "doomed/a/link"));
	assert_ok(symlink("nowhere", "doomed/dangling"));
	assert_true(path_exists("doomed/dangling"));

	assert_ok(path_remove_tree("doomed", NULL));
	assert_false(path_exists("doomed"));
	assert_file_holds("outside/precious", "kept", 4);
	assert_ok(path_remove_tree("doomed", NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parents_are_those_of_dirname),
		cmocka_unit_test(paths_are_joined_and_never_cut),
		cmocka_unit_test(a_pipe_is_read_to_its_end),
		scratch_test(reading_and_mapping_give_the_contents),
		scratch_test(only_regular_files_are_read),
		scratch_test(directories_are_created_and_listed_in_order),
		scratch_test(removing_a_tree_follows_no_link),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
