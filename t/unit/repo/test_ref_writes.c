#include <stdlib.h>

#include "objects/repo/create.h"
#include "objects/repo/date.h"
#include "objects/repo/identity.h"
#include "objects/repo/refs/store.h"
#include "objects/repo/refs/update.h"
#include "t/unit/lib/harness.h"

#define ZERO "0000000000000000000000000000000000000000"
#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
#define WHO "A <a@b> 1 +0000"

static struct vcs_repo *new_repo(void)
{
	const struct repo_layout layout = { hash_sha1(), false, .branch = "a/b" };
	struct vcs_repo *repo;

	assert_ok(repo_create(".git", &layout, NULL));
	assert_ok(repo_open(&repo, ".", NULL));
	return repo;
}

static int change(const struct vcs_repo *repo, struct ref_update update)
{
	return refs_update(
		repo,
		&(struct ref_transaction){ &update, 1, .who = WHO, .message = " two\n lines\n" },
		NULL);
}

static void a_ref_comes_and_goes_with_its_log(UNUSED void **state)
{
	static const char line[] = ZERO " " EMPTY_TREE " " WHO "\ttwo lines\n";
	const struct vcs_oid id = empty_tree_id(hash_sha1());
	struct ref_update create = { "refs/heads/a/b", .new_id = id, .check_old = true };
	struct vcs_repo *repo = new_repo();

	assert_ok(change(repo, create));
	assert_file_holds(".git/logs/HEAD", line, strlen(line));
	assert_file_holds(".git/logs/refs/heads/a/b", line, strlen(line));
	assert_int_equal(change(repo, create), VCS_ECONFLICT);

	put_file(".git/packed-refs", EMPTY_TREE " refs/heads/a/b\n" EMPTY_TREE " refs/heads/c\n");
	create.name = "refs/heads/a";
	assert_int_equal(change(repo, create), VCS_ECONFLICT);
	create.name = "refs/heads/c/d";
	assert_int_equal(change(repo, create), VCS_ECONFLICT);

	assert_ok(change(repo, (struct ref_update){ .name = "refs/heads/a/b" }));
	assert_false(path_exists(".git/refs/heads/a") || path_exists(".git/logs/refs/heads/a"));
	create.name = "refs/heads/a";
	assert_ok(dir_create(".git/refs/heads/a/left/over", NULL));
	assert_ok(change(repo, create));
	repo_free(repo);
}

static void reflogs_come_back_byte_for_byte(UNUSED void **state)
{
	static const char log[] = ZERO " " EMPTY_TREE " " WHO "\n" ZERO " " ZERO " " WHO "\t\n" ZERO
				       " " ZERO " T\tab <> -1 +99999\ta\t> b\r\n";
	struct ref_store store = { 0 };
	struct vcs_error err;

	repo_free(new_repo());
	assert_ok(dir_create(".git/logs/refs", NULL));
	put_file(".git/logs/refs/stash", log);
	put_file(".git/logs/HEAD", "");
	assert_ok(ref_store_read(&store, ".git", &(struct vcs_repo){ .hash = hash_sha1() }, NULL));
	assert_string_equal(store.logs.logs[1].entries[2].message, "a\t> b\r");
	assert_ok(ref_store_write("copy", true, &store, REF_FORMAT_FILES, hash_sha1(), NULL));
	assert_file_holds("copy/logs/refs/stash", log, strlen(log));
	assert_file_holds("copy/logs/HEAD", "", 0);

	put_file(".git/logs/HEAD", ZERO " " ZERO " " WHO "\n" ZERO);
	assert_int_equal(
		ref_store_read(&store, ".git", &(struct vcs_repo){ .hash = hash_sha1() }, &err),
		VCS_ECORRUPT);
	assert_non_null(strstr(err.message, "logs/HEAD, line 2"));
}

/* As `git var GIT_AUTHOR_IDENT` reads them. */
static void dates_are_read_as_git_does(UNUSED void **state)
{
	static const char *const same[] = {
		"1112904793 +0200",
		"@1112904793",
		"2005-04-07T22:13:13",
		"2005-04-07 22:13:13.019 +02:00",
		"Thu, 07 Apr 2005 22:13:13 +0200",
		"Thu Apr 7 22:13:13 2005 +0200",
	};
	static const char *const bad[] = { "", "12", "2005-04-07", "2005-13-13 22:13 +0200",
					   "soon" };
	struct date date;

	assert_ok(setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1));
	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		assert_true(date_parse(&date, same[i]));
		assert_int_equal(date.time, 1112904793);
		assert_int_equal(date.zone, 120);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(date_parse(&date, bad[i]));
}

static void only_a_commit_insists_on_a_name(UNUSED void **state)
{
	struct config *config;
	char *line;

	put_file("config", "[user]\nname = \" <A> B,\"\nemail = u@b\n[author]\nemail = a@b\n");
	assert_ok(config_load_file(&config, "config", NULL));
	assert_ok(unsetenv("GIT_AUTHOR_NAME") || unsetenv("GIT_AUTHOR_EMAIL") ||
		  setenv("GIT_AUTHOR_DATE", "@5 -0330", 1));
	assert_ok(identity_line(&line, config, IDENTITY_AUTHOR, true, NULL));
	assert_string_equal(line, "A B <a@b> 5 -0330");
	free(line);

	assert_ok(setenv("GIT_AUTHOR_NAME", "", 1));
	assert_int_equal(identity_line(&line, config, IDENTITY_AUTHOR, true, NULL), VCS_EINVALID);
	assert_ok(identity_line(&line, config, IDENTITY_AUTHOR, false, NULL));
	free(line);
	config_free(config);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(a_ref_comes_and_goes_with_its_log),
		scratch_test(reflogs_come_back_byte_for_byte),
		cmocka_unit_test(dates_are_read_as_git_does),
		scratch_test(only_a_commit_insists_on_a_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
