/* Translation tables, as files of ours and as text. */

#include "objects/map/files.h"
#include "objects/map/text.h"
#include "t/fuzz/fuzz.h"

struct table_reading {
	const struct map_table *table;
	bool checked;
	size_t pairs;
};

/* Lookups are safe in any table that opens, and right in one that passes the check. */
static int look_up_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct table_reading *reading = context;
	struct map_pair found[2];
	struct span original;

	(void)err;
	for (enum map_side side = MAP_OWN; side < MAP_SIDES; side++) {
		const struct vcs_oid *id = map_pair_id(pair, side);
		const struct oid_prefix prefix = { { { id->bytes[0], id->bytes[1] } },
						   OID_MIN_ABBREV };

		REQUIRE((map_table_find(found, reading->table, side, id) &&
			 map_pair_same_ids(found, pair)) ||
			!reading->checked);
		REQUIRE(map_table_find_prefix(found, ARRAY_SIZE(found), reading->table, side,
					      &prefix) ||
			!reading->checked);
	}
	if (map_table_original(&original, reading->table, &pair->own))
		touch(original);
	reading->pairs++;
	return 0;
}

bool fuzz_table(const struct fuzz_input *input)
{
	struct map_table table = { .hashes = { input->hash, input->other_hash } };
	struct table_reading reading = { .table = &table };
	struct buffer file = { 0 };

	buffer_append_span(&file, input->bytes);
	if (!input->verbatim)
		repair_trailer(&file, input->hash);
	scratch_write("table/1" MAP_SUFFIX, buffer_span(&file));
	if (accepted(map_table_load(&table, scratch_path("table").text, &fuzz_error))) {
		reading.checked = accepted(map_table_check(&table, &fuzz_error));
		for (enum map_side side = MAP_OWN; side < MAP_SIDES; side++)
			REQUIRE(accepted(map_table_each(&table, side, look_up_pair, &reading,
							&fuzz_error)) ||
				!reading.checked);
		REQUIRE(!reading.checked ||
			reading.pairs == (size_t)MAP_SIDES * table.files[0].count);
	}
	map_table_release(&table);
	buffer_release(&file);
	return reading.checked;
}

static int check_given_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	const struct fuzz_input *input = context;
	const struct map_pair cut = { oid_padded(&pair->own, input->hash),
				      oid_padded(&pair->other, input->other_hash), 0 };

	(void)err;
	REQUIRE(map_pair_same_ids(&cut, pair) && (pair->flags & MAP_ABSENT));
	return 0;
}

bool fuzz_map_text(const struct fuzz_input *input)
{
	return accepted(map_text_read(scratch_write("map.txt", input->bytes).text, input->hash,
				      input->other_hash, check_given_pair, (void *)input,
				      &fuzz_error));
}
