#include "objects/convert/known_ids.h"

#include <stdlib.h>

#include "objects/map/text.h"

struct known_id {
	struct vcs_oid id;
	uint8_t flags;
};

static bool find_in_tables(struct map_pair *out, const struct known_ids *ids,
			   const struct vcs_oid *old_id)
{
	struct map_pair back;

	if (ids->table && map_table_find(out, ids->table, MAP_OWN, old_id))
		return !ids->absent_only || out->flags & MAP_ABSENT;
	if (!ids->target_table || !map_table_find(&back, ids->target_table, MAP_OTHER, old_id))
		return false;
	*out = (struct map_pair){ back.other, back.own, back.flags };
	return true;
}

static bool find_added(struct map_pair *out, const struct known_ids *ids,
		       const struct vcs_oid *old_id)
{
	uint32_t number = oid_set_find(&ids->old_ids, old_id);

	if (number == OID_SET_ABSENT)
		return false;
	*out = (struct map_pair){ *old_id, ids->new_ids[number].id, ids->new_ids[number].flags };
	return true;
}

bool known_ids_find(struct map_pair *out, const struct known_ids *ids, const struct vcs_oid *old_id)
{
	return find_added(out, ids, old_id) || find_in_tables(out, ids, old_id) ||
	       (ids->shared && find_added(out, ids->shared, old_id));
}

int known_ids_add(struct known_ids *ids, const struct map_pair *pair, struct vcs_error *err)
{
	struct map_pair known;
	uint32_t number;
	int rc;

	if (known_ids_find(&known, ids, &pair->own)) {
		if (oid_equal(&known.other, &pair->other))
			return 0;
		return error_set(
			err, VCS_ECONFLICT,
			"%s is paired with %s, but is already recorded as %s; a recorded pair never changes",
			oid_hex(&pair->own, ids->from).text, oid_hex(&pair->other, ids->to).text,
			oid_hex(&known.other, ids->to).text);
	}
	rc = ARRAY_RESERVE(ids->new_ids, ids->capacity, ids->old_ids.list.count + 1, err);
	if (!rc)
		rc = oid_set_add(&number, NULL, &ids->old_ids, &pair->own, err);
	if (!rc)
		ids->new_ids[number] = (struct known_id){ pair->other, pair->flags };
	return rc;
}

static int add_from_file(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	return known_ids_add(context, pair, err);
}

int known_ids_add_map_files(struct known_ids *ids, const struct convert_options *options,
			    struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < options->map_files.count; i++)
		rc = options->map_texts ? map_text_each(&options->map_texts[i], ids->from, ids->to,
							add_from_file, ids, err) :
					  map_text_read(options->map_files.items[i], ids->from,
							ids->to, add_from_file, ids, err);
	return rc;
}

int known_ids_load(struct known_ids *ids, struct vcs_repo *source,
		   const struct convert_options *options, struct vcs_error *err)
{
	const struct known_ids *parsed = options->map_ids;
	const struct map_set *maps;
	int rc = repo_maps(&maps, source, err);

	if (rc)
		return rc;
	ids->from = source->hash;
	ids->to = options->hash;
	ids->table = map_set_find(maps, ids->to);
	if (!parsed || !options->map_files.count || parsed->from != ids->from ||
	    parsed->to != ids->to)
		return known_ids_add_map_files(ids, options, err);
	ids->shared = parsed;
	return 0;
}

void known_ids_release(struct known_ids *ids)
{
	oid_set_release(&ids->old_ids);
	free(ids->new_ids);
	*ids = (struct known_ids){ 0 };
}
