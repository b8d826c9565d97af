#include "objects/convert/known_ids.h"

#include <stdlib.h>

#include "objects/map/text.h"

struct known_id {
	struct vcs_oid id;
	uint8_t flags;
};

static bool find_in_tables(struct map_pair *out, const struct known_ids *given,
			   const struct vcs_oid *old_id)
{
	struct map_pair back;

	if (given->table && map_table_find(out, given->table, MAP_OWN, old_id))
		return !given->absent_only || out->flags & MAP_ABSENT;
	if (!given->target_table || !map_table_find(&back, given->target_table, MAP_OTHER, old_id))
		return false;
	*out = (struct map_pair){ back.other, back.own, back.flags };
	return true;
}

bool known_ids_find(struct map_pair *out, const struct known_ids *given,
		    const struct vcs_oid *old_id)
{
	uint32_t number = oid_set_find(&given->old_ids, old_id);

	if (number == OID_SET_ABSENT)
		return find_in_tables(out, given, old_id);
	*out = (struct map_pair){ *old_id, given->names[number].id, given->names[number].flags };
	return true;
}

int known_ids_add(struct known_ids *given, const struct map_pair *pair, struct vcs_error *err)
{
	struct map_pair known;
	uint32_t number;
	int rc;

	if (known_ids_find(&known, given, &pair->own)) {
		if (oid_equal(&known.other, &pair->other))
			return 0;
		return error_set(
			err, VCS_ECONFLICT,
			"%s is paired with %s, but is already recorded as %s; a recorded pair never changes",
			oid_hex(&pair->own, given->from).text,
			oid_hex(&pair->other, given->to).text,
			oid_hex(&known.other, given->to).text);
	}
	rc = ARRAY_RESERVE(given->names, given->capacity, given->old_ids.list.count + 1, err);
	if (!rc)
		rc = oid_set_add(&number, NULL, &given->old_ids, &pair->own, err);
	if (!rc)
		given->names[number] = (struct known_id){ pair->other, pair->flags };
	return rc;
}

static int add_from_file(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	return known_ids_add(context, pair, err);
}

int known_ids_load(struct known_ids *given, struct vcs_repo *source,
		   const struct convert_options *options, struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = repo_maps(&maps, source, err);

	if (rc)
		return rc;
	given->from = source->hash;
	given->to = options->hash;
	given->table = map_set_find(maps, given->to);
	for (size_t i = 0; !rc && i < options->map_files.count; i++)
		rc = options->map_texts ? map_text_each(&options->map_texts[i], given->from,
							given->to, add_from_file, given, err) :
					  map_text_read(options->map_files.items[i], given->from,
							given->to, add_from_file, given, err);
	return rc;
}

void known_ids_release(struct known_ids *given)
{
	oid_set_release(&given->old_ids);
	free(given->names);
	*given = (struct known_ids){ 0 };
}
