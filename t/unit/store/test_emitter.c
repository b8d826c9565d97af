/* Stock git indexes what the emitter sends down a pipe. */

#include <stdio.h>
#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/pack/emitter.h"
#include "t/unit/store/support.h"

#define GIT                                                                               \
	"set -e; export GIT_DIR=repo GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; " \
	"git() { command \"${GIT:-git}\" \"$@\"; }; "
#define INDEX_PACK GIT "git index-pack --stdin --strict --fix-thin >/dev/null 2>&1"

/* Several runs. */
#define COUNT 2500
#define BASE "a blob that the receiver has already\n"

/* Entry N is BASE followed by N, in each of the forms in turn. */
struct versions {
	bool thin;
	struct buffer bodies[COUNT];
	struct buffer stored[COUNT];
	struct vcs_oid ids[COUNT];
	struct vcs_oid base_id;
};

static struct versions *versions_new(bool thin)
{
	struct versions *versions = calloc(1, sizeof(*versions));

	assert_non_null(versions);
	versions->thin = thin;
	versions->base_id = object_id(hash_sha1(), VCS_OBJECT_BLOB, BYTES(BASE));
	for (unsigned i = 0; i < COUNT; i++) {
		struct buffer *body = &versions->bodies[i], *stored = &versions->stored[i];

		buffer_printf(body, BASE "%u\n", i);
		versions->ids[i] = object_id(hash_sha1(), VCS_OBJECT_BLOB, buffer_span(body));
		if (i % 5 == 1) {
			append_deflated(stored, buffer_span(body));
		} else if (i % 5 > 2) {
			size_t shared = strlen(BASE);

			delta_put_header(stored,
					 thin && i % 5 == 3 ? shared : versions->bodies[i - 1].size,
					 body->size);
			delta_put_copy(stored, 0, shared);
			delta_put_insert(stored, span_of(body->data + shared, body->size - shared));
		}
	}
	return versions;
}

static void versions_free(struct versions *versions)
{
	for (unsigned i = 0; i < COUNT; i++) {
		buffer_release(&versions->bodies[i]);
		buffer_release(&versions->stored[i]);
	}
	free(versions);
}

static int describe(void *context, UNUSED unsigned worker, uint32_t entry, struct pack_item *item,
		    UNUSED struct vcs_error *err)
{
	static const struct pack_item forms[] = {
		{ VCS_OBJECT_BLOB, .level = COMPRESS_DEFAULT },
		{ VCS_OBJECT_BLOB, .form = PACK_ITEM_DEFLATED },
		{ VCS_OBJECT_BLOB, .form = PACK_ITEM_STREAMED, .level = COMPRESS_FAST },
		{ PACK_REF_DELTA, .level = COMPRESS_FAST },
		{ PACK_OFS_DELTA, .level = COMPRESS_STORE },
	};
	const struct versions *versions = context;

	*item = forms[entry % 5];
	item->size = versions->bodies[entry].size;
	item->data = buffer_span(entry % 5 ? &versions->stored[entry] : &versions->bodies[entry]);
	item->base_entry = entry - 1;
	if (item->kind == PACK_REF_DELTA)
		item->base_id = versions->thin ? &versions->base_id : &versions->ids[entry - 1];
	return 0;
}

static int stream(void *context, UNUSED unsigned worker, uint32_t entry, chunk_sink *sink,
		  void *sink_context, struct vcs_error *err)
{
	return sink(sink_context, buffer_span(&((struct versions *)context)->bodies[entry]), err);
}

static uint64_t weigh(void *context, uint32_t entry)
{
	return ((struct versions *)context)->bodies[entry].size;
}

static int emit(struct versions *versions, unsigned threads, uint32_t stated_count,
		chunk_sink *sink, void *context)
{
	struct pack_emitter emitter = { .source = { versions, describe, stream, weigh },
					.threads = threads };
	int rc;

	assert_ok(pack_writer_open_stream(&emitter.writer, sink, context, hash_sha1(), stated_count,
					  ERR));
	rc = pack_emitter_finish(&emitter, &(struct oid_view){ .count = COUNT }, ERR);
	pack_emitter_release(&emitter);
	return rc;
}

static int write_to_pipe(void *pipe, struct span chunk, struct vcs_error *err)
{
	return fd_write(fileno(pipe), chunk.data, chunk.size, "the pipe", err);
}

static int shell(const char *script)
{
	return system(script); /* NOLINT(cert-env33-c) */
}

/* The result is git's status. */
static int send_to_git(struct versions *versions)
{
	FILE *pipe = popen(INDEX_PACK, "w"); /* NOLINT(cert-env33-c) */

	assert_non_null(pipe);
	assert_ok(emit(versions, 4, COUNT, write_to_pipe, pipe));
	return pclose(pipe);
}

static void assert_git_has(const struct versions *versions)
{
	struct buffer ids = { 0 }, expected = { 0 };

	for (unsigned i = 0; i < COUNT; i++) {
		buffer_printf(&ids, "%s\n", oid_hex(&versions->ids[i], hash_sha1()).text);
		buffer_printf(&expected, "blob\n" BASE "%u\n\n", i);
	}
	put_bytes("./ids", buffer_span(&ids));
	assert_ok(shell(GIT "git cat-file --batch='%(objecttype)' <ids >got"));
	assert_file_holds("got", expected.data, expected.size);
	buffer_release(&ids);
	buffer_release(&expected);
}

static void test_git_reads_a_pack_from_a_pipe(UNUSED void **state)
{
	struct versions *versions = versions_new(false);

	assert_ok(shell(GIT "git init -q --bare"));
	assert_ok(send_to_git(versions));
	assert_git_has(versions);
	versions_free(versions);
}

static void test_git_completes_a_thin_pack_only_if_it_has_the_base(UNUSED void **state)
{
	struct versions *versions = versions_new(true);

	assert_ok(shell(GIT "git init -q --bare"));
	assert_int_not_equal(send_to_git(versions), 0);
	put_file("base", BASE);
	assert_ok(shell(GIT "git hash-object -w base >/dev/null"));
	assert_ok(send_to_git(versions));
	assert_git_has(versions);
	versions_free(versions);
}

static void test_the_bytes_do_not_depend_on_threads(UNUSED void **state)
{
	struct versions *versions = versions_new(true);
	struct buffer one = { 0 }, many = { 0 };

	assert_ok(emit(versions, 1, COUNT, collect, &one));
	assert_ok(emit(versions, 4, COUNT, collect, &many));
	assert_same(buffer_span(&many), buffer_span(&one));
	buffer_release(&one);
	buffer_release(&many);
	versions_free(versions);
}

static int hang_up(UNUSED void *context, UNUSED struct span chunk, struct vcs_error *err)
{
	return error_set(err, VCS_ECANCELLED, "hung up");
}

static void test_a_stream_fails_with_its_sink_or_a_wrong_count(UNUSED void **state)
{
	struct versions *versions = versions_new(false);

	assert_fails(emit(versions, 4, COUNT, hang_up, NULL), VCS_ECANCELLED, "hung up");
	assert_fails(emit(versions, 4, COUNT + 1, hang_up, NULL), VCS_EINVALID, "number expected");
	assert_fails(emit(versions, 4, COUNT - 1, hang_up, NULL), VCS_ELIMIT, "no room");
	versions_free(versions);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_git_reads_a_pack_from_a_pipe),
		scratch_test(test_git_completes_a_thin_pack_only_if_it_has_the_base),
		cmocka_unit_test(test_the_bytes_do_not_depend_on_threads),
		cmocka_unit_test(test_a_stream_fails_with_its_sink_or_a_wrong_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
