/* Indexes that stock git writes are read as git reads them, and written back to the byte. */

#include <stdlib.h>

#include "objects/repo/index/index.h"
#include "t/unit/lib/harness.h"

#define PRELUDE                                                                             \
	"set -e; unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE; "                              \
	"export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; "                        \
	"git() { command \"${GIT:-git}\" -c user.name=Test -c user.email=test@example.com " \
	"-c init.defaultBranch=main \"$@\"; }; "

/* Enough files for whole words of a bitmap, with names of each length that padding can meet. */
#define FILES                                                                          \
	"mkdir -p in/deep out; for n in $(seq 200); do echo $n >in/deep/$n; done; "    \
	"for f in a bb ccc dddd eeeee ffffff ggggggg hhhhhhhh out/x; do echo $f >$f; " \
	"done; git add .; git commit -qm one; "

#define CONFLICT                                                                       \
	"git checkout -qb side; echo 1 | tee a bb >new; git add .; git commit -qm 1; " \
	"git checkout -q main; echo 2 | tee a bb >new; git add .; git commit -qm 2; "  \
	"git merge side >.git/said || true; git add bb new; "

#define FLAGS                                                                        \
	"git update-index --assume-unchanged ccc; git update-index --skip-worktree " \
	"dddd; echo later >later; git add -N later; "

#define LONG_PATH \
	"git update-index --add --cacheinfo 100755,$(git rev-parse :ccc),$(seq -s/ 1500); "

struct example {
	const char *hash;
	const char *script;
	uint32_t version;
	bool same_bytes; /* git wrote nothing that is dropped */
};

static void shell(const char *script)
{
	char *command = string_format(PRELUDE "%s", script);

	assert_ok(system(command)); /* NOLINT(cert-env33-c): the scripts are constants */
	free(command);
}

static void assert_listed_by_git(const struct index *index)
{
	struct buffer listing = { 0 };

	for (size_t i = 0; i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];
		const struct index_stat *stat = &entry->stat;
		/* As git numbers them in memory. */
		unsigned flags = (entry->flags & INDEX_ASSUME_VALID ? 0x8000 : 0) |
				 (entry->flags & INDEX_SKIP_WORKTREE ? 0x40004000 : 0) |
				 (entry->flags & INDEX_INTENT_TO_ADD ? 0x20004000 : 0) |
				 (unsigned)entry->stage << 12;

		buffer_printf(&listing,
			      "%06o %s %d\t%s\n  ctime: %u:%u\n  mtime: %u:%u\n  dev: %u\tino: %u\n"
			      "  uid: %u\tgid: %u\n  size: %u\tflags: %x\n",
			      entry->mode, oid_hex(&entry->id, index->hash).text, entry->stage,
			      (const char *)entry->path.data, stat->ctime_seconds,
			      stat->ctime_nanoseconds, stat->mtime_seconds, stat->mtime_nanoseconds,
			      stat->device, stat->inode, stat->uid, stat->gid, stat->size, flags);
		assert_true(index_find(index, entry->path) <= entry);
		assert_true(span_equal(index_find(index, entry->path)->path, entry->path));
	}
	/* git sets one more bit on the entries that a split index replaces. */
	shell("git ls-files --stage --debug --sparse | sed -E 's/flags: 80{6}$/flags: 0/' >.git/listing");
	assert_file_holds(".git/listing", listing.data, listing.size);
	buffer_release(&listing);
}

static void check(const struct example *example)
{
	char *script = string_format("git init -q --object-format=%s; " FILES "%s", example->hash,
				     example->script);
	struct newfile lock = { 0 };
	struct index index = { 0 };

	shell(script);
	free(script);
	assert_ok(index_read(&index, ".git/index", hash_by_name(example->hash), NULL));
	assert_int_equal(index.version, example->version);
	assert_listed_by_git(&index);
	assert_null(index_find(&index, span_of_string("in")));

	shell("cp .git/index .git/original; rm -f .git/sharedindex.*");
	assert_ok(newfile_lock(&lock, ".git/index", NULL));
	assert_ok(index_write(&lock, &index, NULL));
	assert_ok(newfile_commit(&lock, NULL, NULL));
	assert_listed_by_git(&index);
	if (example->same_bytes)
		shell("cmp .git/index .git/original");
	newfile_release(&lock);
	index_release(&index);
}

#define EXAMPLE(name, ...)                               \
	static void name(void **state UNUSED)            \
	{                                                \
		check(&(struct example){ __VA_ARGS__ }); \
	}

EXAMPLE(version_2, "sha1", LONG_PATH, 2, true)
EXAMPLE(version_3, "sha256", CONFLICT FLAGS, 3, true)
EXAMPLE(version_4, "sha1", CONFLICT FLAGS LONG_PATH "git update-index --index-version 4", 4, true)
EXAMPLE(sparse, "sha256", "git sparse-checkout set --cone --sparse-index in", 3, true)
EXAMPLE(optional_extensions, "sha1",
	"git -c index.threads=4 update-index --index-version 4 --force-untracked-cache", 4, false)
EXAMPLE(split, "sha256",
	"git config splitIndex.maxPercentChange 100; git update-index --split-index; "
	"git rm -q in/deep/1* ccc; echo new | tee bb b zz >in/deep/77; git add .",
	2, false)
EXAMPLE(split_version_4, "sha1",
	"git config splitIndex.maxPercentChange 100; "
	"git update-index --index-version 4 --split-index; " CONFLICT,
	4, false)

static void a_lost_shared_index_is_damage(void **state UNUSED)
{
	struct index index = { 0 };
	struct vcs_error err;

	shell("git init -q --object-format=sha1");
	assert_int_equal(index_read(&index, ".git/index", hash_sha1(), &err), VCS_ENOTFOUND);
	shell("echo a >a; git add a; git update-index --split-index; rm .git/sharedindex.*");
	assert_int_equal(index_read(&index, ".git/index", hash_sha1(), &err), VCS_ECORRUPT);
	assert_non_null(strstr(err.message, "sharedindex."));
	index_release(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(version_2),	   scratch_test(version_3),
		scratch_test(version_4),	   scratch_test(sparse),
		scratch_test(optional_extensions), scratch_test(split),
		scratch_test(split_version_4),	   scratch_test(a_lost_shared_index_is_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
