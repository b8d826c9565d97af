/* The index file. */

#include <stdlib.h>

#include "objects/repo/index/format.h"
#include "t/fuzz/fuzz.h"

static void require_same_entries(const struct index *a, const struct index *b)
{
	REQUIRE(a->count == b->count);
	for (size_t i = 0; i < a->count; i++) {
		const struct index_entry *x = &a->entries[i], *y = &b->entries[i];

		REQUIRE(!index_entry_compare(x, y) && oid_equal(&x->id, &y->id));
		REQUIRE(x->mode == y->mode && x->flags == y->flags);
		REQUIRE(!memcmp(&x->stat, &y->stat, sizeof(x->stat)));
		REQUIRE(index_find(b, x->path));
	}
}

static void require_same_extensions(const struct index *a, const struct index *b)
{
	struct buffer x = { 0 }, y = { 0 };

	index_append_extensions(&x, a);
	index_append_extensions(&y, b);
	REQUIRE(span_equal(buffer_span(&x), buffer_span(&y)));
	REQUIRE(a->sparse == b->sparse && a->resolved_count == b->resolved_count);
	buffer_release(&x);
	buffer_release(&y);
}

static void check_round_trip(const struct index *index)
{
	struct newfile file = { 0 };
	struct index again = { 0 };

	REQUIRE(!newfile_lock(&file, scratch_path("index").text, &fuzz_error));
	REQUIRE(!index_write(&file, index, &fuzz_error) && !newfile_flush(&file, &fuzz_error));
	REQUIRE(!index_read(&again, file.path, index->hash, &fuzz_error));
	require_same_entries(index, &again);
	require_same_extensions(index, &again);
	index_release(&again);
	newfile_release(&file);
}

/* For free(). */
static uint8_t *repaired_copy(struct span bytes, const struct fuzz_input *input)
{
	struct buffer copy = { .data = exact_copy(bytes), .size = bytes.size };

	if (!input->verbatim)
		repair_trailer(&copy, input->hash);
	return copy.data;
}

/* An index, then its shared half if it is split. What is read survives being written. */
bool fuzz_index(const struct fuzz_input *input)
{
	const size_t id_size = input->hash->digest_size;
	struct span shared = input->bytes, file = take_part(&shared);
	uint8_t *file_copy = repaired_copy(file, input),
		*shared_copy = repaired_copy(shared, input);
	struct index index = { 0 };
	struct index_link link;
	bool valid = accepted(index_parse(&index, &link, span_of(file_copy, file.size), input->hash,
					  &fuzz_error));

	if (valid && !oid_is_zero(&link.shared)) {
		if (!input->verbatim && shared.size >= id_size)
			link.shared =
				oid_from_raw(shared_copy + shared.size - id_size, input->hash);
		valid = accepted(
			index_join(&index, &link, span_of(shared_copy, shared.size), &fuzz_error));
	}
	if (valid)
		check_round_trip(&index);
	index_release(&index);
	free(file_copy);
	free(shared_copy);
	return valid;
}
