#include "objects/pack/indexer.h"
#include "t/unit/store/support.h"

/* A peer that keeps the connection open: reading past its bytes would hang. */
struct peer {
	struct span left;
	size_t step;
};

static int read_peer(size_t *got, void *context, void *data, size_t size,
		     UNUSED struct vcs_error *err)
{
	struct peer *peer = context;

	assert_true(peer->left.size);
	*got = MIN_OF(MIN_OF(size, peer->step), peer->left.size);
	memcpy(data, peer->left.data, *got);
	cursor_skip(&peer->left, *got);
	return 0;
}

static void append_pack(struct buffer *out)
{
	struct buffer text = { 0 };
	struct span bytes;
	struct path stem;

	append_seq(&text, 400);
	const struct crafted_entry entries[] = {
		{ .name = 1, .kind = VCS_OBJECT_BLOB, .data = buffer_span(&text) },
		{ .name = 2, .kind = PACK_REF_DELTA, .data = BYTES("\1\1\1x"), .base = 1 },
		{ .name = 3, .kind = VCS_OBJECT_BLOB, .data = BYTES("") },
	};

	stem = put_pack(entries, ARRAY_SIZE(entries));
	stem = with_extension(&stem, "pack");
	assert_ok(file_map(&bytes, stem.text, ERR));
	buffer_append_span(out, bytes);
	file_unmap(&bytes);
	buffer_release(&text);
}

static int receive(struct span sent, size_t pack_size, size_t step)
{
	struct indexer indexer = { .hash = hash_sha1(), .threads = 2 };
	struct newfile file = { .skip_sync = true };
	struct peer peer = { sent, step };
	struct buffer rest = { 0 };
	const struct pack_stream stream = { read_peer, &peer, "the peer", &rest };
	int rc;

	assert_ok(newfile_create(&file, ".", "tmp_pack_", 0444, ERR));
	rc = indexer_scan_stream(&indexer, &file, &stream, ERR);
	if (!rc) {
		assert_int_equal(indexer.pack.count, 3);
		assert_file_holds(file.path, sent.data, pack_size);
		buffer_append_span(&rest, peer.left);
		assert_same(buffer_span(&rest),
			    span_of(sent.data + pack_size, sent.size - pack_size));
	}
	indexer_release(&indexer);
	newfile_release(&file);
	buffer_release(&rest);
	return rc;
}

static void test_a_stream_is_read_to_the_end_of_its_pack(UNUSED void **state)
{
	struct buffer sent = { 0 };
	size_t size;

	append_pack(&sent);
	size = sent.size;
	buffer_append_string(&sent, "0000 and more");
	for (size_t step = 1; step < 2 * size; step += 1 + step / 2) {
		assert_ok(receive(span_of(sent.data, size), size, step));
		assert_ok(receive(buffer_span(&sent), size, step));
	}
	buffer_release(&sent);
}

static void test_damage_is_refused_without_waiting(UNUSED void **state)
{
	struct buffer sent = { 0 };

	append_pack(&sent);
	sent.data[sent.size - 1] ^= 1;
	assert_fails(receive(buffer_span(&sent), sent.size, 7), VCS_ECORRUPT, "checksum");
	sent.data[PACK_HEADER_SIZE + 2] ^= 1;
	assert_fails(receive(buffer_span(&sent), sent.size, 7), VCS_ECORRUPT, "offset 12");
	buffer_release(&sent);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_a_stream_is_read_to_the_end_of_its_pack),
		scratch_test(test_damage_is_refused_without_waiting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
