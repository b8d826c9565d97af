#include "objects/revision/id_translator.h"

#include <stdlib.h>

/* Of two matches, at least one is not the object in question. */
#define ENOUGH_MATCHES 2

static const struct map_table *table_at(const struct id_translator *translator, size_t index)
{
	if (translator->only)
		return index ? NULL : translator->only;
	return map_set_at(translator->maps, index);
}

static bool is_full(const struct oid_prefix *id, const struct map_table *table, enum map_side side)
{
	return id->digits == 2 * map_table_hash(table, side)->digest_size;
}

/* The table that has @id, or NULL. A full id goes before one that merely starts the same. */
static const struct map_table *find(struct map_pair *out, const struct id_translator *translator,
				    const struct oid_prefix *id)
{
	const struct map_table *table;

	for (size_t i = 0; (table = table_at(translator, i)); i++)
		if (is_full(id, table, translator->from) &&
		    map_table_find(out, table, translator->from, &id->id))
			return table;
	for (size_t i = 0; (table = table_at(translator, i)); i++)
		if (!is_full(id, table, translator->from) &&
		    map_table_find_prefix(out, 1, table, translator->from, id))
			return table;
	return NULL;
}

static bool table_has_rival(const struct map_table *table, enum map_side side,
			    const struct oid_prefix *prefix, const struct vcs_oid *own)
{
	struct map_pair pairs[ENOUGH_MATCHES];
	size_t count = map_table_find_prefix(pairs, ENOUGH_MATCHES, table, side, prefix);

	return count > 1 || (count && !oid_equal(&pairs[0].own, own));
}

static int add_loose(void *list, const struct vcs_oid *id, struct vcs_error *err)
{
	return oid_list_add(list, id, err);
}

static int compare_ids(const void *a, const void *b)
{
	return oid_compare(a, b);
}

static int list_store(struct id_translator *translator, struct vcs_error *err)
{
	struct odb *odb = translator->repo->odb;
	struct oid_list *loose = &translator->loose;
	int rc = 0;

	translator->is_listed = true;
	/* Loose objects first, since a repack meanwhile moves them to a pack. */
	for (size_t store = 0; !rc && store < odb_store_count(odb); store++)
		rc = odb_each_loose(odb, store, add_loose, loose, err);
	if (loose->count)
		qsort(loose->ids, loose->count, sizeof(*loose->ids), compare_ids);
	return rc ? rc :
		    odb_list_packs(&translator->packs, &translator->pack_count, odb, NULL, NULL,
				   err);
}

static bool pack_has_rival(const struct pack *pack, const struct oid_prefix *prefix,
			   const struct vcs_oid *own)
{
	uint32_t at;

	pack_find(&at, pack, &prefix->id);
	if (at < pack->count && !memcmp(pack_id_at(pack, at), own->bytes, pack->hash->digest_size))
		at++;
	return at < pack->count && oid_prefix_matches(prefix, pack_id_at(pack, at), pack->hash);
}

static bool loose_has_rival(const struct id_translator *translator, const struct oid_prefix *prefix,
			    const struct vcs_oid *own)
{
	const struct oid_list *loose = &translator->loose;
	size_t at = 0;

	for (size_t end = loose->count; at < end;) {
		size_t middle = at + (end - at) / 2;

		if (oid_compare(&loose->ids[middle], &prefix->id) < 0)
			at = middle + 1;
		else
			end = middle;
	}
	while (at < loose->count && oid_equal(&loose->ids[at], own))
		at++;
	return at < loose->count &&
	       oid_prefix_matches(prefix, loose->ids[at].bytes, translator->repo->hash);
}

/* Whether @prefix also fits, under any of its ids, an object other than @own. */
static bool has_rival(const struct id_translator *translator, const struct oid_prefix *prefix,
		      const struct vcs_oid *own)
{
	const struct map_table *table;

	for (size_t i = 0; (table = table_at(translator, i)); i++)
		if (table_has_rival(table, MAP_OTHER, prefix, own) ||
		    table_has_rival(table, MAP_OWN, prefix, own))
			return true;
	for (size_t i = 0; i < translator->pack_count; i++)
		if (pack_has_rival(translator->packs[i].pack, prefix, own))
			return true;
	return loose_has_rival(translator, prefix, own);
}

static void abbreviate(struct oid_hex *hex, const struct id_translator *translator, size_t digits,
		       const struct vcs_oid *own)
{
	struct oid_prefix prefix;

	for (size_t full = strlen(hex->text); digits < full; digits++) {
		if (oid_prefix_parse(&prefix, span_of(hex->text, digits)) &&
		    !has_rival(translator, &prefix, own)) {
			hex->text[digits] = '\0';
			return;
		}
	}
}

int id_translator_translate(struct oid_hex *out, struct id_translator *translator,
			    const struct oid_prefix *id, struct vcs_error *err)
{
	enum map_side to = translator->from == MAP_OWN ? MAP_OTHER : MAP_OWN;
	struct map_pair pair;
	const struct map_table *table = find(&pair, translator, id);
	bool abbreviated = table && !is_full(id, table, translator->from);
	int rc = abbreviated && !translator->is_listed ? list_store(translator, err) : 0;

	out->text[0] = '\0';
	if (rc || !table)
		return rc;
	if (abbreviated && has_rival(translator, id, &pair.own)) {
		translator->ambiguous++;
		return 0;
	}
	*out = oid_hex(map_pair_id(&pair, to), map_table_hash(table, to));
	if (abbreviated)
		abbreviate(out, translator, id->digits, &pair.own);
	return 0;
}

void id_translator_release(struct id_translator *translator)
{
	free(translator->packs);
	free(translator->loose.ids);
	*translator = (struct id_translator){ 0 };
}
