/* From digits to the object that they mean under any hash, and from an id to enough digits. */

#include <stdlib.h>
#include <strings.h>

#include "objects/repo/config/config.h"
#include "objects/repo/other_ids.h"
#include "objects/revision/abbreviation.h"
#include "objects/revision/alias.h"

/* Four digits fit about 200 objects in the largest repositories. */
#define MAX_CANDIDATES 4096
#define MAX_LISTED 10
#define DEFAULT_DIGITS 7

struct id_candidate {
	struct vcs_oid own;
	struct vcs_oid matched; /* what the digits match */
	const struct vcs_hash *hash;
};

/* Distinct objects; zero-initialise. */
struct candidates {
	struct oid_set seen;
	struct id_candidate *items;
	size_t count;
	size_t capacity;
};

static void candidates_release(struct candidates *found)
{
	oid_set_release(&found->seen);
	free(found->items);
}

static int add_candidate(struct candidates *found, struct id_candidate candidate,
			 struct vcs_error *err)
{
	bool added = false;
	int rc = ARRAY_RESERVE(found->items, found->capacity, found->count + 1, err);

	if (!rc)
		rc = oid_set_add(NULL, &added, &found->seen, &candidate.own, err);
	if (!rc && added)
		found->items[found->count++] = candidate;
	return rc;
}

static int find_native(struct candidates *found, struct vcs_repo *repo,
		       const struct oid_prefix *prefix, struct vcs_error *err)
{
	struct oid_list list = { 0 };
	int rc = 0;

	if (prefix->digits <= 2 * repo->hash->digest_size)
		rc = odb_find_prefix(&list, repo->odb, prefix, MAX_CANDIDATES, err);
	for (size_t i = 0; !rc && i < list.count; i++)
		rc = add_candidate(
			found, (struct id_candidate){ list.ids[i], list.ids[i], repo->hash }, err);
	free(list.ids);
	return rc;
}

/* In the table for @only, or in all of them. */
static int find_recorded(struct candidates *found, const struct map_set *maps,
			 const struct vcs_hash *only, const struct oid_prefix *prefix,
			 struct vcs_error *err)
{
	struct map_pair *pairs = malloc(MAX_CANDIDATES * sizeof(*pairs));
	int rc = pairs ? 0 : error_no_memory(err);

	for (size_t index = 0; !rc && map_set_at(maps, index); index++) {
		const struct map_table *table = map_set_at(maps, index);
		const struct vcs_hash *hash = map_table_hash(table, MAP_OTHER);
		size_t count;

		if (only && hash != only)
			continue;
		count = map_table_find_prefix(pairs, MAX_CANDIDATES, table, MAP_OTHER, prefix);
		for (size_t i = 0; !rc && i < count; i++)
			rc = add_candidate(
				found, (struct id_candidate){ pairs[i].own, pairs[i].other, hash },
				err);
	}
	free(pairs);
	return rc;
}

/* The id of a commit that an earlier rewrite dropped is in no table. */
static int find_replaced(struct candidates *found, const struct vcs_repo *repo,
			 const struct map_set *maps, const struct abbreviation *typed,
			 struct vcs_error *err)
{
	const struct map_table *table;

	for (size_t i = 0; (table = map_set_at(maps, i)); i++) {
		struct id_candidate candidate = { .matched = typed->prefix.id,
						  .hash = map_table_hash(table, MAP_OTHER) };

		if ((!typed->hash || typed->hash == candidate.hash) &&
		    typed->prefix.digits == 2 * candidate.hash->digest_size &&
		    alias_find_replaced(&candidate.own, repo, table, &candidate.matched))
			return add_candidate(found, candidate, err);
	}
	return 0;
}

static int report_ambiguous(struct revision_parser *parser, const struct abbreviation *typed,
			    const struct candidates *found, struct vcs_error *err)
{
	struct buffer list = { 0 };
	int rc;

	for (size_t i = 0; i < MIN_OF(found->count, MAX_LISTED); i++) {
		const struct id_candidate *candidate = &found->items[i];
		enum vcs_object_type type;
		bool readable = !revision_type(&type, parser, &candidate->own, NULL);

		buffer_printf(&list, "\n  %s %s",
			      oid_hex(&candidate->matched, candidate->hash).text,
			      readable ? object_type_name(type) : "absent");
		if (candidate->hash != parser->repo->hash)
			buffer_printf(&list, " (%s)", candidate->hash->name);
	}
	if (found->count > MAX_LISTED)
		buffer_printf(&list, "\n  and %zu more", found->count - MAX_LISTED);
	rc = error_set(err, VCS_EAMBIGUOUS,
		       "the short id %.*s is ambiguous; give more digits of one of these:%s",
		       SPAN_ARG(typed->text), buffer_string(&list));
	buffer_release(&list);
	return rc;
}

/* As in git, of several candidates the only one that the rest of the revision can use wins. */
static int choose(struct vcs_oid *out, struct revision_parser *parser,
		  const struct abbreviation *typed, const struct candidates *found,
		  struct vcs_error *err)
{
	bool by_type = typed->wanted != VCS_OBJECT_NONE && found->count > 1 &&
		       found->count < MAX_CANDIDATES;
	size_t fitting = 0;

	for (size_t i = 0; i < found->count; i++) {
		struct vcs_oid peeled = found->items[i].own;
		int rc = by_type ? revision_peel(&peeled, parser, typed->wanted, err) : 0;

		if (rc == VCS_ENOTFOUND)
			continue;
		if (rc)
			return rc;
		*out = found->items[i].own;
		fitting++;
	}
	return fitting == 1 ? 0 : report_ambiguous(parser, typed, found, err);
}

static int report_unknown(const struct map_set *maps, struct vcs_error *err)
{
	if (maps && map_set_at(maps, 0))
		return error_set(
			err, VCS_ENOTFOUND,
			"no such ref or object; if it is the old id of an object added since "
			"the conversion, `vcs map build` records it");
	return error_set(err, VCS_ENOTFOUND, "no such ref or object");
}

/* A full native id stands for itself, stored or not, unless it may be an equally wide old id. */
static int resolve_full(struct vcs_oid *out, struct vcs_repo *repo,
			const struct abbreviation *typed, struct vcs_error *err)
{
	const struct map_set *maps = NULL;
	int rc = typed->hash ? 0 : odb_exists(repo->odb, &typed->prefix.id, err);

	*out = typed->prefix.id;
	if (rc != VCS_ENOTFOUND)
		return rc;
	rc = repo_maps(&maps, repo, err);
	for (size_t i = 0; !rc && map_set_at(maps, i); i++) {
		const struct map_table *table = map_set_at(maps, i);
		struct map_pair pair;

		if (map_table_hash(table, MAP_OTHER)->digest_size == repo->hash->digest_size &&
		    map_table_find(&pair, table, MAP_OTHER, &typed->prefix.id)) {
			*out = pair.own;
			break;
		}
	}
	return rc;
}

int abbreviation_resolve(struct vcs_oid *out, struct revision_parser *parser,
			 const struct abbreviation *typed, struct vcs_error *err)
{
	struct vcs_repo *repo = parser->repo;
	bool may_be_native = !typed->hash || typed->hash == repo->hash;
	struct candidates found = { 0 };
	const struct map_set *maps = NULL;
	const struct map_table *table;
	int rc;

	if (may_be_native && typed->prefix.digits == 2 * repo->hash->digest_size)
		return resolve_full(out, repo, typed, err);
	if (may_be_native)
		rc = find_native(&found, repo, &typed->prefix, err);
	else
		rc = other_ids_table(&table, repo, typed->hash, err);
	if (!rc && !found.count && typed->hash != repo->hash) {
		rc = repo_maps(&maps, repo, err);
		if (!rc)
			rc = find_recorded(&found, maps, typed->hash, &typed->prefix, err);
		if (!rc && !found.count)
			rc = find_replaced(&found, repo, maps, typed, err);
	}
	if (!rc)
		rc = found.count ? choose(out, parser, typed, &found, err) :
				   report_unknown(maps, err);
	candidates_release(&found);
	return rc;
}

/* Git expects a collision among 2^(bits/2) ids, and a digit holds four bits. */
static int digits_by_object_count(size_t *out, struct vcs_repo *repo, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t pack_count = 0, bits = 0;
	uint64_t objects = 0;
	int rc = odb_list_packs(&packs, &pack_count, repo->odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < pack_count; i++)
		objects += packs[i].pack->count;
	free(packs);
	for (; objects; objects >>= 1)
		bits++;
	*out = MAX_OF((bits + 1) / 2, DEFAULT_DIGITS);
	return rc;
}

static int default_digits(size_t *out, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct config_entry *entry = config_find(repo->config, "core.abbrev");
	bool abbreviate = true;
	int64_t digits = 0;

	if (!entry || (entry->value && !strcasecmp(entry->value, "auto")))
		return digits_by_object_count(out, repo, err);
	if (config_entry_int(&digits, entry, NULL) &&
	    !config_entry_bool(&abbreviate, entry, NULL) && !abbreviate)
		digits = OID_MAX_HEX_SIZE;
	if (digits < OID_MIN_ABBREV)
		return config_entry_blame(entry,
					  error_set(err, VCS_EINVALID,
						    "expected auto, no, or a length of at least %d",
						    OID_MIN_ABBREV),
					  err);
	*out = (size_t)digits;
	return 0;
}

static size_t shared_digits(const struct vcs_oid *a, const struct vcs_oid *b)
{
	for (size_t i = 0; i < sizeof(a->bytes); i++)
		if (a->bytes[i] != b->bytes[i])
			return 2 * i + (a->bytes[i] >> 4 == b->bytes[i] >> 4);
	return OID_MAX_HEX_SIZE;
}

/* An old id has to stand out from native ids too, since those would win. */
static int outgrow_rivals(size_t *digits, struct vcs_repo *repo, const struct vcs_hash *hash,
			  const struct vcs_oid *id, struct vcs_error *err)
{
	struct candidates found[2] = { 0 };
	const struct map_set *maps = NULL;
	struct oid_prefix prefix = { 0 };
	int rc;

	oid_prefix_parse(&prefix, span_of(oid_hex(id, hash).text, *digits));
	rc = find_native(&found[0], repo, &prefix, err);
	if (!rc && hash != repo->hash)
		rc = repo_maps(&maps, repo, err);
	if (!rc && maps)
		rc = find_recorded(&found[1], maps, NULL, &prefix, err);
	for (struct candidates *list = found; list < found + ARRAY_SIZE(found); list++) {
		for (size_t i = 0; i < list->count; i++)
			if (!oid_equal(&list->items[i].matched, id))
				*digits = MAX_OF(*digits,
						 shared_digits(&list->items[i].matched, id) + 1);
		candidates_release(list);
	}
	return rc;
}

int revision_abbreviate(size_t *digits, struct vcs_repo *repo, const struct vcs_hash *hash,
			const struct vcs_oid *id, size_t minimum, struct vcs_error *err)
{
	size_t full = 2 * hash->digest_size, tried = 0;
	int rc = minimum ? 0 : default_digits(&minimum, repo, err);

	*digits = MAX_OF(minimum, OID_MIN_ABBREV);
	/* A second round sees the rivals that did not fit in the first one's list. */
	while (!rc && *digits < full && *digits != tried) {
		tried = *digits;
		rc = outgrow_rivals(digits, repo, hash, id, err);
	}
	*digits = MIN_OF(*digits, full);
	return rc;
}
