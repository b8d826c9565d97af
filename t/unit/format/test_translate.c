#include "objects/format/translate.h"
#include "t/unit/format/support.h"

#define ZERO_1 "0000000000000000000000000000000000000000"
#define ZERO_256 ZERO_1 "000000000000000000000000"
#define TAG_FIELDS "\ntype commit\ntag v1\ntagger " WHO
#define BEGIN "-----BEGIN PGP SIGNATURE-----\n"

struct example {
	enum vcs_object_type type;
	const char *sha1;
	const char *sha256;
};

/* As git 2.56 translates them with extensions.compatObjectFormat. */
static const struct example from_git[] = {
	/* A signature and a message stay. */
	{ VCS_OBJECT_COMMIT,
	  "tree " TREE_1 "\n"
	  "parent " ROOT_1 "\n" PEOPLE "gpgsig -----BEGIN PGP SIGNATURE-----\n \n one\n"
	  " -----END PGP SIGNATURE-----\n\n"
	  "parent " ROOT_1 "\n",
	  "tree " TREE_256 "\n"
	  "parent " ROOT_256 "\n" PEOPLE "gpgsig -----BEGIN PGP SIGNATURE-----\n \n one\n"
	  " -----END PGP SIGNATURE-----\n\n"
	  "parent " ROOT_1 "\n" },
	/* A parent out of place. */
	{ VCS_OBJECT_COMMIT, "tree " TREE_1 "\n" PEOPLE "parent " ROOT_1 "\n\nlate\n",
	  "tree " TREE_256 "\n" PEOPLE "parent " ROOT_256 "\n\nlate\n" },
	/* Two mergetags. */
	{ VCS_OBJECT_COMMIT,
	  "tree " TREE_1 "\n"
	  "parent " ROOT_1 "\n" PEOPLE "mergetag object " ROOT_1 "\n"
	  " type commit\n tag v1\n"
	  " tagger A <a@example.com> 1 +0000\n \n pull\n"
	  " -----BEGIN SSH SIGNATURE-----\n \n one\n"
	  " -----END SSH SIGNATURE-----\n"
	  "mergetag object " ROOT_1 "\n"
	  " type commit\n tag v1\n"
	  " tagger A <a@example.com> 1 +0000\n \n"
	  " unsigned\n\nmerge\n",
	  "tree " TREE_256 "\n"
	  "parent " ROOT_256 "\n" PEOPLE "mergetag object " ROOT_256 "\n"
	  " type commit\n tag v1\n"
	  " tagger A <a@example.com> 1 +0000\n"
	  " gpgsig -----BEGIN SSH SIGNATURE-----\n  \n  one\n"
	  "  -----END SSH SIGNATURE-----\n \n pull\n"
	  "mergetag object " ROOT_256 "\n"
	  " type commit\n tag v1\n"
	  " tagger A <a@example.com> 1 +0000\n \n"
	  " unsigned\n\nmerge\n" },
	/* A signature leaves the body. */
	{ VCS_OBJECT_TAG,
	  "object " ROOT_1 TAG_FIELDS "\nrelease\n"
	  "-----BEGIN PGP MESSAGE-----\n\none\n"
	  "-----END PGP MESSAGE-----\n",
	  "object " ROOT_256 TAG_FIELDS "gpgsig -----BEGIN PGP MESSAGE-----\n \n one\n"
	  " -----END PGP MESSAGE-----\n\nrelease\n" },
	/* Two signatures change places. */
	{ VCS_OBJECT_TAG,
	  "object " ROOT_1 TAG_FIELDS "gpgsig-sha256 -----BEGIN SIGNED MESSAGE-----\n \n two\n"
	  " -----END SIGNED MESSAGE-----\n\nrelease\n"
	  "-----BEGIN PGP SIGNATURE-----\n\none\n"
	  "-----END PGP SIGNATURE-----\n",
	  "object " ROOT_256 TAG_FIELDS "gpgsig -----BEGIN PGP SIGNATURE-----\n \n one\n"
	  " -----END PGP SIGNATURE-----\n\nrelease\n"
	  "-----BEGIN SIGNED MESSAGE-----\n\ntwo\n"
	  "-----END SIGNED MESSAGE-----\n" },
	/* No message at all. */
	{ VCS_OBJECT_TAG,
	  "object " ROOT_1 TAG_FIELDS "-----BEGIN PGP SIGNATURE-----\n\none\n"
	  "-----END PGP SIGNATURE-----\n",
	  "object " ROOT_256 TAG_FIELDS "gpgsig -----BEGIN PGP SIGNATURE-----\n \n one\n"
	  " -----END PGP SIGNATURE-----\n" },
};

/* These change only in the first id. git refuses them, or cannot translate them back. */
static const char *const kept_after_tree[] = {
	"",
	PEOPLE "change-id " ROOT_1 "\nparent none\ntree " TREE_1 " \n\nmessage",
	PEOPLE "mergetag object none\n \n " BEGIN,
	PEOPLE "parent " ROOT_1,
};

static const char *const kept_after_object[] = {
	"\n" BEGIN "one\n" BEGIN "two\n",
	"\n" BEGIN "no final newline",
	"gpgsig-sha256 not a signature\n\nmessage\n",
	"gpgsig-blake2b x\nlater header\n\n" BEGIN,
	"gpgsig-k12 x\ngpgsig-blake2b x\n\n" BEGIN,
};

/* Knows the three objects of support.h, and pads or cuts any other id. */
static int resolve(struct vcs_oid *out, void *context, const struct object_link *link,
		   UNUSED struct vcs_error *err)
{
	static const char *const names[][2] = {
		{ BLOB_1, BLOB_256 },
		{ TREE_1, TREE_256 },
		{ ROOT_1, ROOT_256 },
	};
	const struct translator *translator = context;
	struct oid_hex hex = oid_hex(&link->id, translator->from);
	bool from_sha1 = translator->from == hash_sha1();

	assert_false(oid_is_zero(&link->id));
	*out = oid_padded(&link->id, translator->to);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(hex.text, names[i][!from_sha1]))
			*out = id_of(names[i][from_sha1], translator->to);
	return 0;
}

static int translate(struct buffer *out, bool *reversible, bool from_sha1,
		     enum vcs_object_type type, struct span body)
{
	struct translator translator = {
		.from = from_sha1 ? hash_sha1() : hash_sha256(),
		.to = from_sha1 ? hash_sha256() : hash_sha1(),
		.resolve = resolve,
		.context = &translator,
	};
	int rc = object_translate(out, reversible, &translator, type, body, NULL);

	translator_release(&translator);
	return rc;
}

static void assert_translates(enum vcs_object_type type, struct span sha1, struct span sha256,
			      bool both_ways)
{
	struct buffer out = { 0 };
	bool reversible = !both_ways;

	assert_ok(translate(&out, &reversible, true, type, sha1));
	assert_span(buffer_span(&out), sha256);
	assert_int_equal(reversible, both_ways);
	if (both_ways) {
		assert_ok(translate(&out, NULL, false, type, sha256));
		assert_span(buffer_span(&out), sha1);
	}
	buffer_release(&out);
}

static void results_are_gits(UNUSED void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(from_git); i++)
		assert_translates(from_git[i].type, span_of_string(from_git[i].sha1),
				  span_of_string(from_git[i].sha256), true);
}

static void a_tree_gets_gits_name(UNUSED void **state)
{
	struct vcs_oid id = id_of(BLOB_1, hash_sha1());
	struct buffer tree = { 0 }, out = { 0 };

	buffer_append_span(&tree, BYTES("100644 file\0"));
	buffer_append(&tree, id.bytes, hash_sha1()->digest_size);
	assert_ok(translate(&out, NULL, true, VCS_OBJECT_TREE, buffer_span(&tree)));
	id = object_id(hash_sha256(), VCS_OBJECT_TREE, buffer_span(&out));
	assert_string_equal(oid_hex(&id, hash_sha256()).text, TREE_256);
	buffer_release(&tree);
	buffer_release(&out);
}

static void assert_tail_is_kept(enum vcs_object_type type, const char *sha1_start,
				const char *sha256_start, const char *tail)
{
	struct buffer sha1 = { 0 }, sha256 = { 0 };

	buffer_printf(&sha1, "%s%s", sha1_start, tail);
	buffer_printf(&sha256, "%s%s", sha256_start, tail);
	assert_translates(type, buffer_span(&sha1), buffer_span(&sha256), true);
	buffer_release(&sha1);
	buffer_release(&sha256);
}

static void what_cannot_be_undone_is_not_done(UNUSED void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(kept_after_tree); i++)
		assert_tail_is_kept(VCS_OBJECT_COMMIT, "tree " TREE_1 "\n", "tree " TREE_256 "\n",
				    kept_after_tree[i]);
	for (size_t i = 0; i < ARRAY_SIZE(kept_after_object); i++)
		assert_tail_is_kept(VCS_OBJECT_TAG, "object " ROOT_1 TAG_FIELDS,
				    "object " ROOT_256 TAG_FIELDS, kept_after_object[i]);
}

static void signature_headers_stay_sorted(UNUSED void **state)
{
	assert_translates(VCS_OBJECT_TAG,
			  BYTES("object " ROOT_1 TAG_FIELDS "gpgsig-k12 x\ngpgsig-sha256 " BEGIN
				" two\ngpgsig-shake128 x\n\n" BEGIN "one\n"),
			  BYTES("object " ROOT_256 TAG_FIELDS "gpgsig " BEGIN
				" one\ngpgsig-k12 x\ngpgsig-shake128 x\n\n" BEGIN "two\n"),
			  true);
}

static void zero_ids_stay_and_signatures_move_all_the_same(UNUSED void **state)
{
	assert_translates(VCS_OBJECT_TAG, BYTES("object " ZERO_1 TAG_FIELDS "\n" BEGIN),
			  BYTES("object " ZERO_256 TAG_FIELDS "gpgsig " BEGIN "\n"), true);
}

static void upper_case_stays_and_mixed_case_is_lost(UNUSED void **state)
{
	assert_translates(
		VCS_OBJECT_COMMIT, BYTES("tree FB5A86199F63243160EE5B463D2CD5C36FAFEB6D\n"),
		BYTES("tree BB5F88C972434D8F473CCF58E7108E7372EC9D4AB7E94DC5CAD45A8C76FA5B37\n"),
		true);
	assert_translates(VCS_OBJECT_COMMIT,
			  BYTES("tree Fb5a86199f63243160ee5b463d2cd5c36fafeb6d\n"),
			  BYTES("tree " TREE_256 "\n"), false);
}

static void what_the_way_back_would_change_is_reported(UNUSED void **state)
{
	assert_translates(VCS_OBJECT_COMMIT,
			  BYTES("tree " TREE_1 "\n" PEOPLE "parent " ROOT_256 "\n"),
			  BYTES("tree " TREE_256 "\n" PEOPLE "parent " ROOT_256 "\n"), false);
	assert_translates(VCS_OBJECT_TAG, BYTES("object " ROOT_1 TAG_FIELDS "gpgsig " BEGIN "\n"),
			  BYTES("object " ROOT_256 TAG_FIELDS "gpgsig " BEGIN "\n"), false);
}

/* Strings together the pieces that the rules turn on, and sometimes breaks a byte. */
static enum vcs_object_type make_random_object(struct buffer *out, uint64_t *seed)
{
	static const char *const starts[] = {
		[VCS_OBJECT_COMMIT] = "tree " TREE_1 "\n",
		[VCS_OBJECT_TREE] = "",
		[VCS_OBJECT_BLOB] = "",
		[VCS_OBJECT_TAG] = "object " ROOT_1 "\n",
	};
	static const char *const pieces[] = {
		"\n",
		" ",
		" \n",
		"text",
		"text\n",
		(BEGIN),
		(" " BEGIN),
		"gpgsig ",
		"gpgsig-sha256 ",
		"gpgsig-k12 x\n",
		("parent " ROOT_1 "\n"),
		("tree " ZERO_1 "\n"),
		("tree " TREE_256 "\n"),
		("mergetag object " ROOT_1 "\n"),
	};
	enum vcs_object_type type = VCS_OBJECT_COMMIT + next_random(seed) % 4;

	buffer_clear(out);
	buffer_append_string(out, starts[type]);
	for (size_t count = next_random(seed) % 10; count; count--) {
		if (type == VCS_OBJECT_TREE)
			buffer_append_span(out, BYTES("040000 name\0twenty bytes of name"));
		else
			buffer_append_string(out, pieces[next_random(seed) % ARRAY_SIZE(pieces)]);
	}
	if (out->size && next_random(seed) % 4 == 0)
		out->data[next_random(seed) % out->size] =
			(uint8_t) "\0\n A"[next_random(seed) % 4];
	return type;
}

static void reversible_means_that_every_byte_comes_back(UNUSED void **state)
{
	struct buffer body = { 0 }, there = { 0 }, back = { 0 };
	size_t outcomes[2] = { 0 };
	uint64_t seed = 1;

	for (size_t round = 0; round < 50000; round++) {
		enum vcs_object_type type = make_random_object(&body, &seed);
		struct span source = span_of(buffer_string(&body), body.size);
		bool reversible;
		int rc = translate(&there, &reversible, true, type, source);

		if (rc == VCS_ECORRUPT)
			continue;
		assert_ok(rc);
		assert_ok(translate(&back, NULL, false, type, buffer_span(&there)));
		assert_int_equal(reversible, span_equal(buffer_span(&back), source));
		outcomes[reversible]++;
	}
	assert_true(outcomes[false] > 500 && outcomes[true] > 30000);
	buffer_release(&body);
	buffer_release(&there);
	buffer_release(&back);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(results_are_gits),
		cmocka_unit_test(a_tree_gets_gits_name),
		cmocka_unit_test(what_cannot_be_undone_is_not_done),
		cmocka_unit_test(signature_headers_stay_sorted),
		cmocka_unit_test(zero_ids_stay_and_signatures_move_all_the_same),
		cmocka_unit_test(upper_case_stays_and_mixed_case_is_lost),
		cmocka_unit_test(what_the_way_back_would_change_is_reported),
		cmocka_unit_test(reversible_means_that_every_byte_comes_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
