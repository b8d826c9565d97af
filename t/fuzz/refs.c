/* packed-refs and reftables. */

#include "objects/repo/refs/packed.h"
#include "objects/repo/refs/reftable/reftable.h"
#include "t/fuzz/fuzz.h"

/* What a reftable's footer has after its copy of the header: five positions and a CRC. */
#define FOOTER_TAIL_SIZE 44
#define REFTABLE_VERSION_OFFSET 4

static bool same_string(const char *a, const char *b)
{
	return !strcmp(a ? a : "", b ? b : "");
}

static void require_same_refs(const struct ref_list *a, const struct ref_list *b)
{
	REQUIRE(a->count == b->count);
	for (size_t i = 0; i < a->count; i++) {
		REQUIRE(!strcmp(a->refs[i].name, b->refs[i].name));
		REQUIRE(ref_has_value(&a->refs[i], b->refs[i].target, &b->refs[i].id));
	}
}

static void require_same_logs(const struct reflog_list *a, const struct reflog_list *b)
{
	REQUIRE(a->count == b->count);
	for (size_t i = 0; i < a->count; i++) {
		REQUIRE(!strcmp(a->logs[i].name, b->logs[i].name));
		REQUIRE(a->logs[i].count == b->logs[i].count);
		for (size_t j = 0; j < a->logs[i].count; j++) {
			const struct reflog_entry *x = &a->logs[i].entries[j],
						  *y = &b->logs[i].entries[j];

			REQUIRE(oid_equal(&x->old_id, &y->old_id) &&
				oid_equal(&x->new_id, &y->new_id));
			REQUIRE(same_string(x->who, y->who) && same_string(x->message, y->message));
		}
	}
}

/* A file that falsely claims to be sorted may hide a ref from a lookup, as it does in git. */
static void look_up_packed(const struct vcs_repo *repo, const char *name,
			   const struct ref *expected)
{
	struct ref found = { 0 };
	bool exists = accepted(packed_ref_read(&found, repo, name, &fuzz_error));

	REQUIRE(!expected || (exists && oid_equal(&found.id, &expected->id)));
	ref_release(&found);
}

/* What is listed survives being written again, and is then found by name. */
bool fuzz_packed_refs(const struct fuzz_input *input)
{
	struct path dir = scratch_path("files");
	const struct vcs_repo repo = { .git_dir = dir.text,
				       .common_dir = dir.text,
				       .hash = input->hash };
	const struct ref_listing listing = { .repo = &repo };
	struct ref_list refs = { 0 }, again = { 0 };
	bool valid, packable = true;

	scratch_write("files/packed-refs", input->bytes);
	look_up_packed(&repo, "refs/heads/main", NULL);
	valid = accepted(packed_refs_list(&refs, &listing, &fuzz_error));
	for (size_t i = 0; valid && i < refs.count; i++) {
		look_up_packed(&repo, refs.refs[i].name, NULL);
		packable &= ref_is_packable(&refs.refs[i]);
	}
	if (valid && packable && refs.count) {
		REQUIRE(ref_list_is_sorted(&refs));
		REQUIRE(!packed_refs_write(&repo, &refs, &fuzz_error));
		REQUIRE(!packed_refs_list(&again, &listing, &fuzz_error));
		require_same_refs(&refs, &again);
		for (size_t i = 0; i < refs.count; i++)
			look_up_packed(&repo, refs.refs[i].name, &refs.refs[i]);
	}
	ref_list_release(&refs);
	ref_list_release(&again);
	return valid;
}

static void repair_footer(struct buffer *file)
{
	size_t header_size, checked;
	uint8_t *footer;

	if (file->size <= REFTABLE_VERSION_OFFSET)
		return;
	header_size = file->data[REFTABLE_VERSION_OFFSET] == 1 ? 24 : 28;
	if (file->size < 2 * header_size + FOOTER_TAIL_SIZE)
		return;
	checked = header_size + FOOTER_TAIL_SIZE - sizeof(uint32_t);
	footer = file->data + file->size - header_size - FOOTER_TAIL_SIZE;
	memcpy(footer, file->data, header_size);
	store_be32(footer + checked, crc32_update(0, span_of(footer, checked)));
}

static void write_reftable(const char *name, struct span bytes, bool verbatim)
{
	struct buffer file = { 0 };

	buffer_append_span(&file, bytes);
	if (!verbatim) {
		repair_stored_streams(&file);
		repair_footer(&file);
	}
	scratch_write(name, buffer_span(&file));
	buffer_release(&file);
}

/* Seeking goes by indexes and restart points, which reading in order never looks at. */
static void seek_each(const char *dir, const struct ref_store *store, const struct vcs_hash *hash,
		      bool trusted)
{
	struct reftable_stack stack = { 0 };
	bool opened = accepted(reftable_stack_open(&stack, dir, hash, &fuzz_error));

	for (size_t i = 0; opened && i < store->refs.count; i++) {
		const struct ref *ref = &store->refs.refs[i];
		struct ref found = { 0 };
		int rc = reftable_merge_find_ref(&found, &stack.merged, ref->name, &fuzz_error);

		REQUIRE(!trusted || (!rc && ref_has_value(&found, ref->target, &ref->id)));
		ref_release(&found);
	}
	for (size_t i = 0; opened && i < store->logs.count; i++) {
		const char *name = store->logs.logs[i].name;
		int rc = reftable_merge_seek(&stack.merged, REFTABLE_LOGS, span_of_string(name),
					     &fuzz_error);

		REQUIRE(!trusted || (!rc && reftable_merge_is_in_log(&stack.merged, name)));
	}
	reftable_stack_release(&stack);
}

static void check_store_round_trip(const struct ref_store *store, const struct vcs_hash *hash)
{
	const struct path dir = scratch_path("copy");
	struct ref_store again = { 0 };

	scratch_write("copy/reftable/tables.list", span_of_string(""));
	if (accepted(reftable_write_store(dir.text, true, store, hash, &fuzz_error))) {
		REQUIRE(!reftable_read_store(&again, dir.text, hash, &fuzz_error));
		require_same_refs(&store->refs, &again.refs);
		require_same_logs(&store->logs, &again.logs);
		seek_each(dir.text, store, hash, true);
	}
	ref_store_release(&again);
	REQUIRE(!path_remove_tree(dir.text, &fuzz_error));
}

/* A stack of one table or two. The variant also writes what was read, and reads that. */
bool fuzz_reftable(const struct fuzz_input *input)
{
	const struct path dir = scratch_path("stack");
	struct span newer = input->bytes, older = take_part(&newer);
	struct ref_store store = { 0 };
	bool valid;

	write_reftable("stack/reftable/1.ref", older, input->verbatim);
	if (newer.size)
		write_reftable("stack/reftable/2.ref", newer, input->verbatim);
	scratch_write("stack/reftable/tables.list",
		      span_of_string(newer.size ? "1.ref\n2.ref\n" : "1.ref\n"));
	valid = accepted(reftable_read_store(&store, dir.text, input->hash, &fuzz_error));
	REQUIRE(!valid || ref_list_is_sorted(&store.refs));
	seek_each(dir.text, &store, input->hash, false);
	if (valid && input->variant)
		check_store_round_trip(&store, input->hash);
	ref_store_release(&store);
	return valid;
}
