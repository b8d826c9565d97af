#include "lib/buffer.h"
#include "objects/format/fields.h"
#include "objects/format/links.h"
#include "objects/format/syntax/syntax.h"
#include "t/unit/format/support.h"

#define RAW "twenty bytes of name"
#define RAW_ZERO "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"

static int describe_link(void *out, const struct object_link *link, UNUSED struct vcs_error *err)
{
	static const char *const kinds[] = {
		[LINK_ENTRY] = "entry",	      [LINK_GITLINK] = "gitlink",   [LINK_TREE] = "tree",
		[LINK_PARENT] = "parent",     [LINK_MERGETAG] = "mergetag", [LINK_STRAY] = "stray",
		[LINK_TAG_TARGET] = "target",
	};

	buffer_printf(out, "%s:%s ", kinds[link->kind], object_type_name(link->type));
	return 0;
}

/* NULL stands for a refusal. */
static void assert_links(enum vcs_object_type type, struct span body, const char *expected)
{
	struct buffer seen = { 0 };
	int rc = object_each_link(type, body, hash_sha1(), describe_link, &seen, NULL);

	assert_int_equal(rc, expected ? 0 : VCS_ECORRUPT);
	if (expected)
		assert_string_equal(buffer_string(&seen), expected);
	buffer_release(&seen);
}

static void trees_link_by_mode(UNUSED void **state)
{
	assert_links(VCS_OBJECT_TREE,
		     BYTES("100664 a\0" RAW "040000 b\0" RAW "120000 c\0" RAW "160000 d\0" RAW
			   "644 e\0" RAW "100644 f\0" RAW_ZERO),
		     "entry:blob entry:tree entry:blob gitlink:commit gitlink:commit ");
	assert_links(VCS_OBJECT_TREE, BYTES("100644 \0" RAW), NULL);
	assert_links(VCS_OBJECT_TREE, BYTES("100648 a\0" RAW), NULL);
	assert_links(VCS_OBJECT_TREE, BYTES(" a\0" RAW), NULL);
	assert_links(VCS_OBJECT_TREE, BYTES("100644 a\0short"), NULL);
}

static void only_leading_parents_are_parents(UNUSED void **state)
{
	assert_links(VCS_OBJECT_COMMIT,
		     BYTES("tree " TREE_1 "\nparent " ROOT_1 "\n" PEOPLE "parent " ROOT_1
			   "\nparent none\nx-note\n parent " ROOT_1 "\nmergetag object " ROOT_1
			   "\n type tag\nmergetag junk\n\nparent " ROOT_1 "\n"),
		     "tree:tree parent:commit stray:commit mergetag:tag ");
	assert_links(VCS_OBJECT_COMMIT, BYTES("tree " TREE_1 "\nparent none\n" PEOPLE), NULL);
	assert_links(VCS_OBJECT_COMMIT, BYTES(PEOPLE "tree " TREE_1 "\n"), NULL);
	assert_links(VCS_OBJECT_TAG, BYTES("object " TREE_1 "\ntype tree\n"), "target:tree ");
	assert_links(VCS_OBJECT_TAG, BYTES("object " TREE_256 "\ntype tree\n"), NULL);
}

static void commits_come_apart(UNUSED void **state)
{
	struct span body = BYTES("tree " TREE_1 "\nparent " ROOT_1 "\nauthor first\nauthor second\n"
				 "gpgsig a\n \n committer no\ncommitter yes\n\nsubject\n\nbody");
	struct commit_fields commit;
	struct vcs_oid parent;

	assert_ok(commit_parse(&commit, body, hash_sha1(), NULL));
	assert_string_equal(oid_hex(&commit.tree, hash_sha1()).text, TREE_1);
	assert_int_equal(commit.parent_count, 1);
	assert_true(cursor_take_parent(&parent, &commit.parents, hash_sha1()));
	assert_string_equal(oid_hex(&parent, hash_sha1()).text, ROOT_1);
	assert_int_equal(commit.parents.size, 0);
	assert_span(commit.author, BYTES("first"));
	assert_span(commit.committer, BYTES("yes"));
	assert_span(commit.message, BYTES("subject\n\nbody"));
	assert_int_equal(commit_parse(&commit, body, hash_sha256(), NULL), VCS_ECORRUPT);
}

static void tags_come_apart(UNUSED void **state)
{
	struct tag_fields tag;

	assert_ok(tag_parse(&tag, BYTES("object " BLOB_1 "\ntype blob\ntag v1\n\ntagger no\n"),
			    hash_sha1(), NULL));
	assert_string_equal(oid_hex(&tag.target, hash_sha1()).text, BLOB_1);
	assert_int_equal(tag.type, VCS_OBJECT_BLOB);
	assert_span(tag.name, BYTES("v1"));
	assert_int_equal(tag.tagger.size, 0);
	assert_span(tag.message, BYTES("tagger no\n"));
}

static void identities_are_read_leniently(UNUSED void **state)
{
	struct identity who;

	assert_true(identity_parse(&who, BYTES("A B  <a@b> <c@d>  1600000000 -0530")));
	assert_span(who.name, BYTES("A B"));
	assert_span(who.email, BYTES("a@b"));
	assert_int_equal(who.time, 1600000000);
	assert_span(who.zone, BYTES("-0530"));
	assert_true(identity_parse(&who, BYTES("<> yesterday +0000")));
	assert_true(!who.name.size && !who.email.size && !who.time && !who.zone.size);
	assert_false(identity_parse(&who, BYTES("A 1 +0000")));
}

/* Short names around the slash in byte order, where the order of a tree is subtle. */
static void append_random_entry(struct buffer *tree, uint64_t *seed)
{
	buffer_append_string(tree, next_random(seed) % 2 ? "40000 a" : "100644 a");
	for (size_t size = next_random(seed) % 3; size; size--)
		buffer_append_byte(tree, (uint8_t) "-.0a"[next_random(seed) % 4]);
	buffer_append_span(tree, BYTES("\0" RAW));
}

static void repeated_names_are_found_however_far_apart(UNUSED void **state)
{
	struct buffer tree = { 0 };
	size_t repeats = 0, plain_trees = 0;
	uint64_t seed = 1, problems;

	for (size_t round = 0; round < 50000; round++) {
		struct tree_entry entries[4];
		bool repeated = false, plain = true;
		struct span in;

		buffer_clear(&tree);
		for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
			append_random_entry(&tree, &seed);
		in = buffer_span(&tree);
		assert_ok(syntax_check(&problems, VCS_OBJECT_TREE, in, hash_sha1(), true, NULL));
		for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
			assert_true(cursor_take_tree_entry(&entries[i], &in, strlen(RAW)));
			plain &= !i || syntax_neighbours_are_plain(&entries[i - 1], &entries[i]);
			for (size_t j = 0; j < i; j++)
				repeated |= span_equal(entries[i].name, entries[j].name);
		}
		assert_true(!plain || !problems);
		plain_trees += plain;
		if (problems & SYNTAX_BIT(SYNTAX_NOT_SORTED))
			continue;
		assert_int_equal(problems, repeated ? SYNTAX_BIT(SYNTAX_DUPLICATE_ENTRIES) : 0);
		repeats += repeated;
	}
	assert_true(repeats > 100 && plain_trees > 100);
	buffer_release(&tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(trees_link_by_mode),
		cmocka_unit_test(only_leading_parents_are_parents),
		cmocka_unit_test(commits_come_apart),
		cmocka_unit_test(tags_come_apart),
		cmocka_unit_test(identities_are_read_leniently),
		cmocka_unit_test(repeated_names_are_found_however_far_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
