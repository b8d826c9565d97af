#include "cli/bench/repo/advice.h"

#include "cli/support/algorithm.h"

static const struct column columns[] = {
	{ "algorithm", "ALGORITHM", .kind = COLUMN_TEXT },
	{ "hash_seconds", "HASHING ALL, s", .kind = COLUMN_REAL },
	{ "collision_bits", "COLLISION BITS", .kind = COLUMN_COUNT },
	{ "preimage_bits", "PREIMAGE BITS", .kind = COLUMN_COUNT },
	{ "git_opens", "GIT OPENS IT", .kind = COLUMN_FLAG },
	{ "verdict", "VERDICT", .kind = COLUMN_TEXT },
	{ 0 },
};

static const char *verdict(const struct vcs_hash *hash)
{
	if (hash->flags & HASH_STEERABLE)
		return "stops accidents, not adversaries";
	if (!algorithm_is_secure(hash))
		return "broken; needs collision detection";
	return hash->flags & HASH_GIT_READS ? "secure, and works with git" :
					      "secure, but for vcs alone";
}

int advice_tabulate(struct table *table, const struct contender *contenders, size_t count,
		    const struct survey *survey, struct vcs_error *err)
{
	int rc = 0;

	table->columns = columns;
	for (size_t i = 0; !rc && i < count; i++) {
		const struct vcs_hash *hash = contenders[i].hash;
		const struct row row = { {
			{ .text = hash->name },
			{ .number = (double)survey->groups[0].bytes /
				    contender_speed(&contenders[i], 0) },
			{ .number = hash->collision_bits },
			{ .number = hash->preimage_bits },
			{ .number = !!(hash->flags & HASH_GIT_READS) },
			{ .text = verdict(hash) },
		} };

		if (contenders[i].kind == CONTENDER_USUAL)
			rc = table_add(table, &row, err);
	}
	return rc;
}
