#include "objects/repo/create.h"
#include "objects/repo/refs/reftable/reftable.h"
#include "t/unit/lib/harness.h"

#define WHO "A <a@example.com> 1600000000 +0545"
#define MAIN "refs/heads/main"

/* The empty tree, which need not be stored. */
static struct vcs_oid some_id(void)
{
	struct vcs_oid id;

	assert_true(oid_parse(&id, span_of_string("4b825dc642cb6eb9a060e54bf8d69288fbee4904"),
			      hash_sha1()));
	return id;
}

static void write_head(const char *dir)
{
	char name[] = "HEAD", target[] = MAIN;
	const struct ref_store store = { .refs = { &(struct ref){ name, .target = target }, 1,
						   1 } };

	assert_ok(reftable_write_store(dir, true, &store, hash_sha1(), NULL));
}

/* "r", with the linked work tree "r/worktrees/w"; opens the one at @path. */
static struct vcs_repo *make_repo(const char *path)
{
	struct vcs_repo *repo;

	assert_ok(repo_create("r", &(struct repo_layout){ hash_sha1(), true, .branch = "main" },
			      NULL));
	put_file("r/config", "[core]\nrepositoryformatversion = 1\nlogAllRefUpdates = true\n"
			     "[extensions]\nrefStorage = reftable\n");
	write_head("r");
	write_head("r/worktrees/w");
	put_file("r/worktrees/w/commondir", "../..\n");
	assert_ok(repo_open(&repo, path, NULL));
	return repo;
}

static int apply(const struct vcs_repo *repo, struct ref_update update)
{
	return refs_update(
		repo, &(struct ref_transaction){ &update, 1, .who = WHO, .message = "Why" }, NULL);
}

/* Each log as "NAME:LENGTH ". */
static void assert_logs(const char *dir, const char *expected)
{
	struct ref_store store = { 0 };
	struct buffer found = { 0 };

	assert_ok(reftable_read_store(&store, dir, hash_sha1(), NULL));
	for (size_t i = 0; i < store.logs.count; i++) {
		const struct reflog *log = &store.logs.logs[i];

		buffer_printf(&found, "%s:%zu ", log->name, log->count);
		assert_string_equal(log->entries[0].who, WHO);
		assert_string_equal(log->entries[0].message, "Why");
	}
	assert_string_equal(buffer_string(&found), expected);
	buffer_release(&found);
	ref_store_release(&store);
}

static void a_log_comes_and_goes_with_its_branch(UNUSED void **state)
{
	struct vcs_repo *repo = make_repo("r");
	struct vcs_oid id, expected = some_id();

	assert_ok(apply(repo, (struct ref_update){ MAIN, .new_id = expected }));
	assert_ok(apply(repo, (struct ref_update){ MAIN "2", .new_id = expected }));
	assert_ok(apply(repo, (struct ref_update){ "refs/tags/t", .new_id = expected }));
	assert_ok(refs_resolve(&id, repo, "HEAD", NULL));
	assert_true(oid_equal(&id, &expected));
	assert_logs("r", "HEAD:1 " MAIN ":1 " MAIN "2:1 ");

	assert_ok(apply(repo, (struct ref_update){ .name = MAIN }));
	assert_int_equal(refs_resolve(&id, repo, MAIN, NULL), VCS_ENOTFOUND);
	assert_logs("r", "HEAD:1 " MAIN "2:1 ");
	repo_free(repo);
}

static void a_work_tree_keeps_its_own_refs(UNUSED void **state)
{
	struct vcs_repo *repo = make_repo("r/worktrees/w");
	struct ref_list refs = { 0 };
	struct vcs_oid id;

	assert_ok(apply(repo, (struct ref_update){ MAIN, .new_id = some_id() }));
	assert_ok(apply(repo, (struct ref_update){ "refs/bisect/bad", .new_id = some_id() }));
	assert_logs("r", MAIN ":1 ");
	assert_logs("r/worktrees/w", "HEAD:1 ");
	assert_int_equal(refs_resolve(&id, repo, "main-worktree/refs/bisect/bad", NULL),
			 VCS_ENOTFOUND);
	assert_ok(refs_list(&refs, repo, NULL));
	assert_int_equal(refs.count, 2);
	assert_string_equal(refs.refs[0].name, "refs/bisect/bad");
	ref_list_release(&refs);
	repo_free(repo);
}

static void a_refused_transaction_changes_nothing(UNUSED void **state)
{
	struct vcs_repo *repo = make_repo("r");
	struct buffer list = { 0 };

	assert_ok(apply(repo, (struct ref_update){ MAIN, .new_id = some_id() }));
	assert_ok(file_read(&list, "r/reftable/tables.list", NULL));
	assert_int_equal(apply(repo, (struct ref_update){ MAIN, .check_old = true }),
			 VCS_ECONFLICT);
	assert_int_equal(apply(repo, (struct ref_update){ MAIN "/x", .new_id = some_id() }),
			 VCS_ECONFLICT);
	assert_int_equal(apply(repo, (struct ref_update){ "MERGE_HEAD", .new_id = some_id() }),
			 VCS_EINVALID);
	assert_false(path_exists("r/reftable/tables.list.lock"));

	put_file("r/reftable/tables.list.lock", "theirs");
	assert_int_equal(apply(repo, (struct ref_update){ .name = MAIN }), VCS_ELOCKED);
	assert_file_holds("r/reftable/tables.list.lock", "theirs", 6);
	assert_file_holds("r/reftable/tables.list", list.data, list.size);
	buffer_release(&list);
	repo_free(repo);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(a_log_comes_and_goes_with_its_branch),
		scratch_test(a_work_tree_keeps_its_own_refs),
		scratch_test(a_refused_transaction_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
