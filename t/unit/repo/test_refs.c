#include "objects/repo/create.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/refs.h"
#include "t/unit/lib/harness.h"

#define ID "1111111111111111111111111111111111111111"

static void names_follow_check_ref_format(UNUSED void **state)
{
	static const char *const good[] = { "a", "a/@", "a./b", "a.lockx", "a{@}", "caf\xc3\xa9" };
	static const char *const bad[] = { "",	   "@",	   "/a",   "a/",   "a//b",
					   "a/.b", "a..b", "a/b.", "a b",  "a.lock/b",
					   "a@{b", "a\\b", "a*",   "a\177" };

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		assert_true(refname_is_valid(span_of_string(good[i])));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(refname_is_valid(span_of_string(bad[i])));
}

static int note_damage(void *names, const char *name, UNUSED const struct vcs_error *damage,
		       UNUSED struct vcs_error *err)
{
	buffer_printf(names, "%s;", name);
	return 0;
}

static void a_listing_drops_no_ref_in_silence(UNUSED void **state)
{
	const struct repo_layout layout = { hash_sha1(), true, .branch = "main" };
	struct buffer damaged = { 0 };
	struct ref_list refs = { 0 };
	struct vcs_repo *repo;

	assert_ok(repo_create("r.git", &layout, NULL));
	assert_ok(repo_open(&repo, "r", NULL));
	put_file("r.git/refs/heads/a b", ID "\n");
	put_file("r.git/refs/heads/empty", "");
	put_file("r.git/refs/heads/main.lock", ID "\n");
	put_file("r.git/refs/heads/.DS_Store", "litter");
	put_file("r.git/refs/heads/link", "ref: refs/heads/main\n");
	put_file("r.git/packed-refs",
		 ID " refs/heads/main\n" ID " refs/heads/empty\n" ID " refs/../x\n" ID " refs/cut");
	assert_int_not_equal(refs_list(&refs, repo, NULL), 0);

	assert_ok(refs_list_lenient(&refs, repo, note_damage, &damaged, NULL));
	assert_string_equal(buffer_string(&damaged),
			    "refs/heads/a b;refs/heads/empty;refs/../x;packed-refs;");
	assert_int_equal(refs.count, 2);
	assert_string_equal(refs.refs[0].target, "refs/heads/main");
	assert_string_equal(refs.refs[1].name, "refs/heads/main");
	ref_list_release(&refs);
	buffer_release(&damaged);
	repo_free(repo);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_follow_check_ref_format),
		scratch_test(a_listing_drops_no_ref_in_silence),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
