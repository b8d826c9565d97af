/* libgit2 reads what we write, and we then read the same. */

#include <git2.h>

#include "objects/pack/delta.h"
#include "objects/pack/pack_writer.h"
#include "objects/store/odb_write.h"
#include "t/unit/store/support.h"

#define VERSIONS 200

static struct vcs_oid name_by_libgit2(struct span body)
{
	git_oid id;

	assert_ok(git_odb_hash(&id, body.data, body.size, GIT_OBJECT_BLOB));
	return oid_from_raw(id.id, hash_sha1());
}

static void assert_libgit2_reads(const struct vcs_oid *ids, const struct buffer *bodies,
				 size_t count)
{
	git_odb *odb;

	assert_ok(git_odb_open(&odb, "objects"));
	for (size_t i = 0; i < count; i++) {
		git_odb_object *object;
		git_oid id;

		git_oid_fromraw(&id, ids[i].bytes);
		assert_ok(git_odb_read(&object, odb, &id));
		assert_same(span_of(git_odb_object_data(object), git_odb_object_size(object)),
			    buffer_span(&bodies[i]));
		git_odb_object_free(object);
	}
	git_odb_free(odb);
}

static void write_entry(struct pack_writer *writer, const struct buffer *bodies, uint32_t base)
{
	struct span data = buffer_span(&bodies[writer->count]);
	struct buffer delta = { 0 }, compressed = { 0 };
	struct delta_index index = { 0 };
	struct codec codec = { 0 };

	if (writer->count) {
		assert_ok(delta_index_build(&index, buffer_span(&bodies[base]), ERR));
		assert_ok(delta_create(&delta, &index, data, SIZE_MAX, ERR));
		data = buffer_span(&delta);
		assert_ok(pack_writer_begin_delta(writer, base, data.size, ERR));
	} else {
		assert_ok(pack_writer_begin_object(writer, VCS_OBJECT_BLOB, data.size, ERR));
	}
	assert_ok(codec_deflate(&compressed, &codec, data, writer->count % 3, ERR));
	assert_ok(pack_writer_append(writer, buffer_span(&compressed), ERR));
	codec_release(&codec);
	delta_index_release(&index);
	buffer_release(&delta);
	buffer_release(&compressed);
}

/* Each version replaces the end of a recent one. */
static void write_history(struct vcs_oid *ids, struct buffer *bodies)
{
	struct pack_writer writer = { .skip_sync = true };
	uint64_t seed = 4;

	assert_ok(pack_writer_open(&writer, "objects/pack", hash_sha1(), PACK_COUNT_UNKNOWN, ERR));
	for (uint32_t i = 0; i < VERSIONS; i++) {
		uint32_t base = i ? i - 1 - (uint32_t)(next_random(&seed) % MIN_OF(i, 5)) : 0;

		if (i)
			buffer_append(&bodies[i], bodies[base].data, bodies[base].size / 4 * 3);
		append_noise(&bodies[i], 1 + next_random(&seed) % 8000, &seed);
		ids[i] = name_by_libgit2(buffer_span(&bodies[i]));
		write_entry(&writer, bodies, base);
	}
	assert_ok(pack_writer_finish(NULL, &writer, &(struct oid_view){ ids, NULL, VERSIONS }, 1,
				     ERR));
	pack_writer_release(&writer);
}

static void test_a_pack_of_deltas_under_any_cache_size(UNUSED void **state)
{
	static const size_t cache_sizes[] = { 1, 128 * KIB, 400 * KIB, 0 };
	struct buffer bodies[VERSIONS] = { 0 };
	struct vcs_oid ids[VERSIONS];
	uint64_t seed = 5;

	git_libgit2_init();
	write_history(ids, bodies);
	assert_libgit2_reads(ids, bodies, VERSIONS);
	for (size_t size = 0; size < ARRAY_SIZE(cache_sizes); size++) {
		struct odb_reader reader = open_reader();

		reader.cache_size = cache_sizes[size];
		for (int read = 0; read < VERSIONS; read++) {
			size_t i = next_random(&seed) % VERSIONS;

			assert_blob(&reader, ids[i], buffer_span(&bodies[i]));
		}
		close_reader(&reader);
	}
	for (size_t i = 0; i < VERSIONS; i++)
		buffer_release(&bodies[i]);
	git_libgit2_shutdown();
}

static void test_objects_small_and_streamed(UNUSED void **state)
{
	static const size_t sizes[] = { 0, 1000, OBJECT_STREAM_SIZE + 1 };

	git_libgit2_init();
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct odb_reader reader = open_reader();
		struct odb_writer writer = { .odb = reader.odb };
		struct crafted_entry entry = { .name = 1, .kind = VCS_OBJECT_BLOB };
		struct buffer body = { 0 };
		struct vcs_oid id;

		memset(buffer_extend(&body, sizes[i]), 'x', sizes[i]);
		entry.data = buffer_span(&body);
		id = name_by_libgit2(entry.data);
		assert_ok(odb_write(&writer, &id, VCS_OBJECT_BLOB, entry.data, ERR));
		assert_libgit2_reads(&id, &body, 1);
		assert_blob(&reader, id, entry.data);
		put_pack(&entry, 1);
		assert_blob(&reader, made_up_id(1), entry.data);
		assert_ok(path_remove_tree("objects", ERR));
		odb_writer_release(&writer);
		close_reader(&reader);
		buffer_release(&body);
	}
	git_libgit2_shutdown();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_a_pack_of_deltas_under_any_cache_size),
		scratch_test(test_objects_small_and_streamed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
