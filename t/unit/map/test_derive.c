/* Deriving SHA-1 names in a SHA-256 store that is held in memory. */

#include <stdlib.h>

#include "objects/format/object.h"
#include "objects/map/derive.h"
#include "t/unit/map/support.h"

/* From `git hash-object` and `git mktree`, for what add_history() makes. */
#define ROOT_SHA1 "2a43c15013c6dee4f64f1cba6315e87958a15073"
#define GRANDCHILD_SHA1 "36dc1467966a1bd29f135520f92815c33be371ff"
#define EMPTY_TREE_SHA1 "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

#define PEOPLE "author A <a> 1 +0000\ncommitter A <a> 1 +0000\n"
#define DEEP 30000

struct store {
	struct oid_set ids;
	struct {
		enum vcs_object_type type;
		struct buffer body;
	} objects[DEEP + 3];
	size_t reads;
	struct deriver deriver;
	struct map_set *maps;
};

static int store_info(enum vcs_object_type *type, uint64_t *size, void *context,
		      const struct vcs_oid *id, struct vcs_error *err)
{
	struct store *store = context;
	uint32_t number = oid_set_find(&store->ids, id);

	if (number == OID_SET_ABSENT)
		return error_set(err, VCS_ENOTFOUND, "no such object");
	*type = store->objects[number].type;
	*size = store->objects[number].body.size;
	return 0;
}

static struct buffer *body_of(struct store *store, const struct vcs_oid *id)
{
	assert_true(oid_set_contains(&store->ids, id));
	return &store->objects[oid_set_find(&store->ids, id)].body;
}

static int store_read(struct buffer *out, void *context, const struct vcs_oid *id,
		      struct vcs_error *err)
{
	struct store *store = context;

	store->reads++;
	buffer_clear(out);
	buffer_append_span(out, buffer_span(body_of(store, id)));
	assert_int_not_equal(store->objects[oid_set_find(&store->ids, id)].type, VCS_OBJECT_BLOB);
	return buffer_check(out, err);
}

static int store_stream(void *store, const struct vcs_oid *id, chunk_sink *sink, void *context,
			struct vcs_error *err)
{
	struct span in = buffer_span(body_of(store, id)), piece;

	while (cursor_take(&piece, &in, 1))
		assert_ok(sink(context, piece, err));
	return 0;
}

static struct store *store_new(void)
{
	struct store *store = calloc(1, sizeof(*store));

	assert_non_null(store);
	store->deriver = (struct deriver){
		.own = hash_sha256(),
		.other = hash_sha1(),
		.source = { store_info, store_read, store_stream, store },
	};
	return store;
}

static void store_free(struct store *store)
{
	for (size_t i = 0; i < store->ids.list.count; i++)
		buffer_release(&store->objects[i].body);
	oid_set_release(&store->ids);
	deriver_release(&store->deriver);
	map_set_free(store->maps);
	free(store);
}

/* Takes @body over. */
static struct vcs_oid add(struct store *store, enum vcs_object_type type, struct buffer body)
{
	struct vcs_oid id = object_id(hash_sha256(), type, buffer_span(&body));
	uint32_t number;

	assert_ok(oid_set_add(&number, NULL, &store->ids, &id, NULL));
	store->objects[number].type = type;
	store->objects[number].body = body;
	return id;
}

static struct vcs_oid add_tree(struct store *store, const char *mode, struct vcs_oid entry)
{
	struct buffer body = { 0 };

	buffer_printf(&body, "%s f%c", mode, 0);
	buffer_append(&body, entry.bytes, hash_sha256()->digest_size);
	return add(store, VCS_OBJECT_TREE, body);
}

static struct vcs_oid add_child(struct store *store, struct vcs_oid parent)
{
	struct vcs_oid tree = empty_tree_id(hash_sha256());
	struct buffer body = { 0 };

	buffer_printf(&body, "tree %s\nparent %s\n" PEOPLE "\nm\n",
		      oid_hex(&tree, hash_sha256()).text, oid_hex(&parent, hash_sha256()).text);
	return add(store, VCS_OBJECT_COMMIT, body);
}

/* A root commit with one file, then @children commits of the empty tree; returns the last. */
static struct vcs_oid add_history(struct store *store, size_t children)
{
	struct buffer blob = { 0 }, root = { 0 };
	struct vcs_oid id;

	buffer_append_string(&blob, "hello\n");
	id = add_tree(store, "100644", add(store, VCS_OBJECT_BLOB, blob));
	buffer_printf(&root, "tree %s\n" PEOPLE "\nm\n", oid_hex(&id, hash_sha256()).text);
	id = add(store, VCS_OBJECT_COMMIT, root);
	while (children--)
		id = add_child(store, id);
	return id;
}

static void assert_name(struct store *store, struct vcs_oid id, const char *expected)
{
	struct vcs_oid name;

	assert_ok(derive_id(&name, &store->deriver, &id, NULL));
	assert_string_equal(oid_hex(&name, hash_sha1()).text, expected);
}

static void assert_body(struct store *store, struct vcs_oid id, struct span expected)
{
	struct buffer body = { 0 };
	enum vcs_object_type type;

	assert_ok(derive_body(&body, &type, &store->deriver, &id, NULL));
	assert_int_equal(body.size, expected.size);
	assert_memory_equal(body.data, expected.data, expected.size);
	buffer_release(&body);
}

static void assert_fails(struct store *store, struct vcs_oid id, int code, const char *words)
{
	struct vcs_error err;

	assert_int_equal(derive_id(&id, &store->deriver, &id, &err), code);
	assert_mentions(&err, words);
}

static void use_table(struct store *store)
{
	deriver_release(&store->deriver);
	store->deriver.table = open_table(&store->maps);
	store->reads = 0;
}

static void gives_the_names_and_bytes_that_git_gives(void **state UNUSED)
{
	struct store *store = store_new();
	struct vcs_oid root = add_history(store, 0), child = add_child(store, root);

	assert_body(
		store, child,
		span_of_string("tree " EMPTY_TREE_SHA1 "\nparent " ROOT_SHA1 "\n" PEOPLE "\nm\n"));
	assert_name(store, add_child(store, child), GRANDCHILD_SHA1);
	store->reads = 0;
	assert_name(store, root, ROOT_SHA1);
	assert_name(store, empty_tree_id(hash_sha256()), EMPTY_TREE_SHA1);
	assert_name(store, (struct vcs_oid){ { 0 } }, "0000000000000000000000000000000000000000");
	assert_int_equal(store->reads, 0);
	store_free(store);
}

static void goes_deep_in_linear_time(void **state UNUSED)
{
	struct store *store = store_new();
	struct vcs_oid tip = add_history(store, DEEP);

	assert_ok(derive_id(&tip, &store->deriver, &tip, NULL));
	assert_int_equal(derive_batch(&store->deriver).count, DEEP + 4);
	assert_in_range(store->reads, DEEP, 2 * (DEEP + 2));
	store_free(store);
}

static void starts_from_what_was_stored(void **state UNUSED)
{
	struct store *store = store_new();
	struct vcs_oid child = add_history(store, 1), name;
	struct map_batch batch;

	assert_ok(derive_id(&name, &store->deriver, &child, NULL));
	batch = derive_batch(&store->deriver);
	assert_ok(map_write(".", NULL, &batch, 1, NULL));
	use_table(store);
	assert_name(store, add_child(store, child), GRANDCHILD_SHA1);
	assert_int_equal(store->reads, 1);
	assert_int_equal(derive_batch(&store->deriver).count, 1);
	store_free(store);
}

static void prefers_original_bytes(void **state UNUSED)
{
	struct store *store = store_new();
	struct map_pair pair = { add_history(store, 0), numbered_pair(0, 0).other, 0 };

	assert_ok(write_pair(pair, "as it was", NULL));
	use_table(store);
	assert_body(store, pair.own, span_of_string("as it was"));
	store_free(store);
}

static void needs_names_for_absent_commits(void **state UNUSED)
{
	struct map_pair absent = numbered_pair(0, MAP_ABSENT);
	struct store *store = store_new();
	struct vcs_oid tree = add_tree(store, "160000", absent.own);
	struct vcs_oid boundary = add_child(store, absent.own),
		       empty = empty_tree_id(hash_sha256());
	struct buffer merge = { 0 }, expected = { 0 };
	struct oid_set shallow = { 0 };

	buffer_printf(&merge, "tree %s\n" PEOPLE "mergetag object %s\n type commit\n tag v\n\nm\n",
		      oid_hex(&empty, hash_sha256()).text,
		      oid_hex(&absent.own, hash_sha256()).text);
	assert_fails(store, add(store, VCS_OBJECT_COMMIT, merge), VCS_ECHOICE, "a tag inside");
	assert_fails(store, tree, VCS_ECHOICE, "submodule");
	assert_fails(store, boundary, VCS_ECORRUPT, "is missing");
	assert_ok(oid_set_add(NULL, NULL, &shallow, &boundary, NULL));
	store->deriver.shallow = &shallow;
	assert_fails(store, boundary, VCS_ECHOICE, "git fetch --unshallow");
	assert_name(store, add_history(store, 0), ROOT_SHA1);

	assert_ok(write_pair(absent, NULL, NULL));
	use_table(store);
	buffer_printf(&expected, "160000 f%c", 0);
	buffer_append(&expected, absent.other.bytes, hash_sha1()->digest_size);
	assert_body(store, tree, buffer_span(&expected));
	buffer_release(&expected);
	oid_set_release(&shallow);
	store_free(store);
}

static void refuses_damage(void **state UNUSED)
{
	struct store *store = store_new();
	struct vcs_oid root = add_history(store, 0), missing = numbered_pair(0, 0).own;

	assert_fails(store, missing, VCS_ENOTFOUND, "no such object");
	assert_fails(store, add_tree(store, "100644", missing), VCS_ECORRUPT, "is missing");
	for (size_t i = 0; i < 3; i++) {
		store->objects[i].body.data[0] ^= 1;
		assert_fails(store, root, VCS_ECORRUPT,
			     oid_hex(&store->ids.list.ids[i], hash_sha256()).text);
	}
	store_free(store);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gives_the_names_and_bytes_that_git_gives),
		cmocka_unit_test(goes_deep_in_linear_time),
		scratch_test(starts_from_what_was_stored),
		scratch_test(prefers_original_bytes),
		scratch_test(needs_names_for_absent_commits),
		cmocka_unit_test(refuses_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
