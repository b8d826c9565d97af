#include "objects/convert/tables/additions.h"

struct additions additions_begin(const struct known_ids *ids)
{
	return (struct additions){
		.table = ids->table,
		.builder.batch = { .own_hash = ids->from, .other_hash = ids->to },
	};
}

int additions_offer(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct additions *additions = context;
	struct map_pair stored;

	/* Computing a pair that was only taken on trust is news too. */
	if (!additions->table || !map_table_find(&stored, additions->table, MAP_OWN, &pair->own) ||
	    !oid_equal(&stored.other, &pair->other) || (stored.flags && !pair->flags))
		return map_builder_add(&additions->builder, pair, NULL, err);
	additions->known++;
	return 0;
}

int additions_store(const struct additions *additions, const struct vcs_repo *repo,
		    unsigned threads, struct vcs_error *err)
{
	if (additions->table && !additions->builder.batch.count)
		return 0;
	return map_write(repo->common_dir, &repo->sharing, &additions->builder.batch, threads, err);
}
