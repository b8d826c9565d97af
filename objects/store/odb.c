#include "objects/store/odb.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "objects/store/loose.h"
#include "objects/store/odb_search.h"
#include "objects/store/pack_set.h"
#include "objects/store/redirect.h"

struct odb {
	const struct vcs_hash *hash;
	const struct sharing *sharing;
	struct string_list stores;
	struct string_list missing_alternates;
	struct pack_set packs;
};

int odb_open(struct odb **out, const char *objects_dir, const struct vcs_hash *hash,
	     struct vcs_error *err)
{
	return odb_open_borrowing(out, objects_dir, (struct extra_alternates){ 0 }, hash, err);
}

int odb_open_borrowing(struct odb **out, const char *objects_dir, struct extra_alternates extra,
		       const struct vcs_hash *hash, struct vcs_error *err)
{
	return odb_open_redirected(out, objects_dir, extra, NULL, hash, err);
}

int odb_open_redirected(struct odb **out, const char *objects_dir, struct extra_alternates extra,
			store_redirect *redirect, const struct vcs_hash *hash,
			struct vcs_error *err)
{
	struct odb *odb = calloc(1, sizeof(*odb));
	int rc;

	*out = NULL;
	if (!odb)
		return error_no_memory(err);
	odb->hash = hash;
	rc = alternates_collect_redirected(&odb->stores, &odb->missing_alternates, objects_dir,
					   extra, redirect, hash, err);
	if (!rc)
		rc = pack_set_init(&odb->packs, &odb->stores, hash, err);
	if (rc)
		odb_free(odb);
	else
		*out = odb;
	return rc;
}

void odb_free(struct odb *odb)
{
	if (!odb)
		return;
	pack_set_release(&odb->packs);
	string_list_release(&odb->stores);
	string_list_release(&odb->missing_alternates);
	free(odb);
}

const struct vcs_hash *odb_hash(const struct odb *odb)
{
	return odb->hash;
}

void odb_set_sharing(struct odb *odb, const struct sharing *sharing)
{
	odb->sharing = sharing;
}

const struct sharing *odb_sharing(const struct odb *odb)
{
	return odb->sharing;
}

size_t odb_store_count(const struct odb *odb)
{
	return odb->stores.count;
}

const char *odb_store_path(const struct odb *odb, size_t store)
{
	return odb->stores.items[store];
}

const struct string_list *odb_missing_alternates(const struct odb *odb)
{
	return &odb->missing_alternates;
}

int odb_set_foreign(struct odb *odb, size_t store, char *why, struct vcs_error *err)
{
	return pack_set_mark_foreign(&odb->packs, store, why, err);
}

bool odb_is_empty_tree(const struct odb *odb, const struct vcs_oid *id)
{
	struct vcs_oid empty_tree = empty_tree_id(odb->hash);

	return oid_equal(id, &empty_tree);
}

int odb_list_packs(struct odb_pack **out, size_t *count, struct odb *odb,
		   odb_damage_visitor *on_damage, void *context, struct vcs_error *err)
{
	const struct pack_list *list;
	int rc = pack_set_scan(&list, &odb->packs, on_damage, context, err);

	*out = NULL;
	*count = 0;
	if (rc)
		return rc;
	*out = array_new(list->count, sizeof(**out));
	if (!*out)
		return error_no_memory(err);
	for (; *count < list->count; ++*count)
		(*out)[*count] = list->packs[*count];
	return 0;
}

int odb_list_unindexed_packs(struct string_list *out, struct odb *odb, size_t store,
			     struct vcs_error *err)
{
	return packs_without_index(out, odb_store_path(odb, store), err);
}

int odb_each_loose(struct odb *odb, size_t store, oid_visitor *visit, void *context,
		   struct vcs_error *err)
{
	bool present[UINT8_MAX + 1] = { 0 };
	int rc = loose_list_fanout(present, odb_store_path(odb, store), err);

	for (unsigned byte = 0; !rc && byte <= UINT8_MAX; byte++)
		if (present[byte])
			rc = loose_each_in(odb_store_path(odb, store), (uint8_t)byte, odb->hash,
					   visit, context, err);
	return rc;
}

/* An odb_damage_visitor whose context is an error with a code of 0 at first. */
static int keep_first_damage(void *context, const struct vcs_error *damage,
			     UNUSED struct vcs_error *err)
{
	struct vcs_error *first = context;

	if (!first->code)
		*first = *damage;
	return 0;
}

struct prefix_search {
	struct oid_list *out;
	const struct oid_prefix *prefix;
	const struct vcs_hash *hash;
	size_t first; /* of our additions to @out */
	size_t limit;
};

static int add_if_matching(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	const struct prefix_search *search = context;
	struct oid_list *out = search->out;

	if (out->count - search->first >= search->limit ||
	    !oid_prefix_matches(search->prefix, id->bytes, search->hash))
		return 0;
	for (size_t i = search->first; i < out->count; i++)
		if (oid_equal(&out->ids[i], id))
			return 0;
	return oid_list_add(out, id, err);
}

static int add_packed_matches(struct prefix_search *search, const struct pack_list *list,
			      struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < list->count; i++) {
		const struct pack *pack = list->packs[i].pack;
		uint32_t position;

		pack_find(&position, pack, &search->prefix->id);
		for (; !rc && position < pack->count; position++) {
			struct vcs_oid id = oid_from_raw(pack_id_at(pack, position), pack->hash);

			if (!oid_prefix_matches(search->prefix, id.bytes, pack->hash))
				break;
			rc = add_if_matching(search, &id, err);
		}
	}
	return rc;
}

int odb_find_prefix(struct oid_list *out, struct odb *odb, const struct oid_prefix *prefix,
		    size_t limit, struct vcs_error *err)
{
	struct prefix_search search = { out, prefix, odb->hash, out->count, limit };
	struct vcs_error damage = { 0 };
	const struct pack_list *list;
	int rc = pack_set_latest(&list, &odb->packs, err);

	if (!rc)
		rc = add_packed_matches(&search, list, err);
	for (size_t store = 0; !rc && store < odb->stores.count; store++)
		rc = loose_each_in(odb_store_path(odb, store), prefix->id.bytes[0], odb->hash,
				   add_if_matching, &search, err);
	if (rc || out->count > search.first)
		return rc;
	rc = pack_set_scan(&list, &odb->packs, keep_first_damage, &damage, err);
	if (!rc)
		rc = add_packed_matches(&search, list, err);
	if (!rc && out->count == search.first && damage.code)
		rc = error_set(err, damage.code, "%s", damage.message);
	return rc;
}

struct search_run {
	struct odb_search *search;
	struct vcs_error failure; /* the one to report; its code is 0 while there is none */
	struct vcs_error latest;
};

/* Takes in the result of an attempt; true if the search is over. */
static bool settle(struct search_run *run, int rc)
{
	if (!rc) {
		run->failure.code = 0;
		return true;
	}
	if (run->search->give_up || (rc != VCS_ENOTFOUND && !run->failure.code)) {
		run->failure = run->latest;
		run->failure.code = rc;
	}
	return run->search->give_up;
}

static bool try_packs(struct search_run *run, const struct pack_list *list)
{
	struct odb_search *search = run->search;

	for (size_t i = 0; i < list->count; i++) {
		struct odb_copy copy = { .packed = &list->packs[i] };
		uint32_t position;
		int rc;

		if (!pack_find(&position, copy.packed->pack, search->id))
			continue;
		rc = pack_offset_at(&copy.offset, copy.packed->pack, position, &run->latest);
		if (settle(run, rc ? rc : search->attempt(search, &copy, &run->latest)))
			return true;
	}
	return false;
}

static bool try_loose(struct search_run *run)
{
	const struct string_list *stores = &run->search->odb->stores;

	for (size_t i = 0; i < stores->count; i++) {
		struct odb_copy copy = { .objects_dir = stores->items[i] };

		if (settle(run, run->search->attempt(run->search, &copy, &run->latest)))
			return true;
	}
	return false;
}

static int not_found(const struct odb *odb, const struct vcs_oid *id, struct vcs_error *err)
{
	if (!odb->missing_alternates.count)
		return error_set(err, VCS_ENOTFOUND, "object %s is not in %s",
				 oid_hex(id, odb->hash).text, odb_store_path(odb, 0));
	return error_set(
		err, VCS_ENOTFOUND,
		"object %s is not in %s, whose alternate %s is gone; correct info/alternates",
		oid_hex(id, odb->hash).text, odb_store_path(odb, 0),
		odb->missing_alternates.items[0]);
}

int odb_search(struct odb_search *search, struct vcs_error *err)
{
	struct odb *odb = search->odb;
	const struct pack_list *known, *fresh;
	struct search_run run; /* large, and this runs for every object, so it is not cleared */
	int rc = pack_set_latest(&known, &odb->packs, err);
	bool over;

	if (rc)
		return rc;
	run.search = search;
	run.failure.code = 0;
	run.latest.message[0] = '\0';
	over = try_packs(&run, known) || try_loose(&run);
	if (!over && !search->known_packs_only) {
		rc = pack_set_scan(&fresh, &odb->packs, keep_first_damage, &run.failure, err);
		if (rc)
			return rc;
		over = fresh != known && try_packs(&run, fresh);
	}
	if (!run.failure.code)
		return over ? 0 : not_found(odb, search->id, err);
	if (search->give_up)
		return error_set(err, run.failure.code, "%s", run.failure.message);
	return error_set(err, run.failure.code, "cannot read object %s: %s",
			 oid_hex(search->id, odb->hash).text, run.failure.message);
}

static int check_presence(struct odb_search *search, const struct odb_copy *copy,
			  struct vcs_error *err)
{
	struct stat info;
	struct path path;
	int rc;

	if (copy->packed)
		return 0;
	rc = loose_path(&path, copy->objects_dir, search->id, search->odb->hash, err);
	if (!rc && stat(path.text, &info))
		rc = error_from_errno(err, "cannot read %s", path.text);
	return rc;
}

int odb_exists(struct odb *odb, const struct vcs_oid *id, struct vcs_error *err)
{
	struct odb_search search = { .odb = odb, .id = id, .attempt = check_presence };
	int rc = odb_search(&search, err);

	return rc && odb_is_empty_tree(odb, id) ? 0 : rc;
}
