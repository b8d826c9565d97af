/*
 * Whether the translation tables tell the truth, as far as that costs little. Recomputing every
 * pair takes as long as a conversion, and is the job of `vcs map verify`.
 */

#include "objects/fsck/checker.h"

/* One blob in this many, picked by id, is hashed a second time. */
#define SAMPLE_RATE 16

static int check_pair(struct checker *checker, const struct map_table *table,
		      const struct walk_object *blob, struct vcs_error *err)
{
	const struct fsck_finding finding = { .kind = FSCK_DAMAGE, .severity = SEVERITY_ERROR };
	const struct vcs_hash *other = map_table_hash(table, MAP_OTHER);
	struct map_pair pair;
	struct vcs_oid name;
	int rc;

	if (!map_table_find(&pair, table, MAP_OWN, &checker->inventory.ids[blob->number]) ||
	    pair.flags & MAP_ABSENT)
		return 0;
	rc = object_id_checked(&name, object_id_hash(other, checker->options->skip_detection),
			       VCS_OBJECT_BLOB, blob->body, err);
	if (rc || oid_equal(&name, &pair.other))
		return rc;
	return fsck_add_message(
		checker, finding, err,
		"the %s table names blob %s %s instead of %s; `vcs map verify` checks every pair",
		other->name, oid_hex(&pair.own, checker->repo->hash).text,
		oid_hex(&pair.other, other).text, oid_hex(&name, other).text);
}

int fsck_check_other_ids(struct checker *checker, const struct walk_object *blob,
			 struct vcs_error *err)
{
	int rc = 0;

	if (!checker->maps || blob->streamed ||
	    checker->inventory.ids[blob->number].bytes[0] % SAMPLE_RATE)
		return 0;
	for (size_t i = 0; !rc && map_set_at(checker->maps, i); i++)
		rc = check_pair(checker, map_set_at(checker->maps, i), blob, err);
	return rc;
}
