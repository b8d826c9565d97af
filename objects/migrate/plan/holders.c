#include "objects/migrate/plan/holders.h"

#include <stdlib.h>

#include "objects/map/text.h"
#include "objects/repo/foreign_alternates.h"
#include "objects/repo/modules.h"

/* One repository's share of the wanted commits. */
struct held_commits {
	const struct oid_set *wanted;
	struct numbers numbers;
};

struct holder_search {
	const struct folder_planner *planner;
	struct held_commits *held; /* for each repository, its own and then its parts' */
};

static int note_id(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	struct held_commits *held = context;
	uint32_t number = oid_set_find(held->wanted, id);

	return number == OID_SET_ABSENT ? 0 : numbers_add(&held->numbers, number, err);
}

static int note_given_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	return note_id(context, &pair->own, err);
}

static int note_computed_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	return pair->flags & MAP_ABSENT ? 0 : note_id(context, &pair->other, err);
}

/* Going through the shorter list keeps the whole search linear. */
static int search_pack(struct held_commits *held, const struct pack *pack, struct vcs_error *err)
{
	const struct oid_list *wanted = &held->wanted->list;
	uint32_t position;
	int rc = 0;

	if (wanted->count < pack->count) {
		for (uint32_t i = 0; !rc && i < wanted->count; i++)
			if (pack_find(&position, pack, &wanted->ids[i]))
				rc = numbers_add(&held->numbers, i, err);
		return rc;
	}
	for (position = 0; !rc && position < pack->count; position++) {
		struct vcs_oid id = oid_from_raw(pack_id_at(pack, position), pack->hash);

		rc = note_id(held, &id, err);
	}
	return rc;
}

static int search_objects(struct held_commits *held, struct odb *odb, size_t stores,
			  struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc = odb_list_packs(&packs, &count, odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < count && packs[i].store < stores; i++)
		rc = search_pack(held, packs[i].pack, err);
	for (size_t store = 0; !rc && store < stores; store++)
		rc = odb_each_loose(odb, store, note_id, held, err);
	free(packs);
	return rc;
}

static int search_tables(struct held_commits *held, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct map_table *table;
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	for (size_t i = 0; !rc && (table = map_set_at(maps, i)); i++)
		rc = map_table_each(table, MAP_OTHER, note_computed_pair, held, err);
	return rc;
}

static int search_repo(struct held_commits *held, const char *path, const struct vcs_hash *new_hash,
		       bool with_borrowed, struct vcs_error *err)
{
	struct vcs_repo *repo;
	int rc = repo_open(&repo, path, err);

	if (!rc)
		rc = foreign_alternates_follow(repo, err);
	if (!rc && repo->hash == new_hash)
		rc = search_tables(held, repo, err);
	else if (!rc)
		rc = search_objects(held, repo->odb, with_borrowed ? odb_store_count(repo->odb) : 1,
				    err);
	repo_free(repo);
	return rc;
}

/* What cannot be read holds nothing. */
static int search_leniently(struct held_commits *held, const char *path,
			    const struct folder_planner *planner, bool with_borrowed,
			    struct vcs_error *err)
{
	int rc = search_repo(held, path, planner->options->hash, with_borrowed, NULL);

	return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
}

static int search_one(void *context, unsigned worker, size_t index, struct vcs_error *err)
{
	const struct holder_search *search = context;
	const struct found_repo *repo = &search->planner->repos[index];
	struct held_commits *held = &search->held[2 * index];
	int rc = 0;

	(void)worker;
	/* What a lender under the folder has is found there, once for all its borrowers. */
	if (repo->planned.hash)
		rc = search_leniently(held, repo->planned.path, search->planner,
				      repo->lenders.count < repo->alternate_count, err);
	for (size_t i = 0; !rc && i < repo->parts.count; i++)
		rc = search_leniently(held + 1, repo->parts.items[i], search->planner, true, err);
	return rc;
}

static int search_siblings(struct holders *holders, const struct folder_planner *planner,
			   struct vcs_error *err)
{
	size_t count = 2 * planner->count;
	struct holder_search search = { planner, array_new(count, sizeof(*search.held)) };
	int rc;

	if (!search.held)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++)
		search.held[i].wanted = &holders->ids;
	rc = parallel_for(planner->threads, planner->count, search_one, &search, err);
	for (size_t i = 0; i < count; i++) {
		const struct numbers *numbers = &search.held[i].numbers;

		for (size_t j = 0; !rc && j < numbers->count; j++) {
			struct holding *holding = &holders->holdings[numbers->items[j]];

			rc = numbers_add(i % 2 ? &holding->within : &holding->repos,
					 (uint32_t)(i / 2), err);
		}
		free(numbers->items);
	}
	free(search.held);
	return rc;
}

static int search_supplied_repo(struct held_commits *held, const char *path,
				const struct folder_planner *planner, struct vcs_error *err)
{
	struct string_list modules = { 0 };
	struct vcs_repo *repo;
	int rc = repo_open(&repo, path, err);

	if (!rc)
		rc = search_repo(held, path, planner->options->hash, true, err);
	if (!rc)
		rc = modules_list(&modules, repo->common_dir, err);
	for (size_t i = 0; !rc && i < modules.count; i++)
		rc = search_leniently(held, modules.items[i], planner, true, err);
	string_list_release(&modules);
	repo_free(repo);
	return rc ? error_wrap(err, rc, "--submodule") : 0;
}

static int search_supplied(struct holders *holders, const struct folder_planner *planner,
			   const struct vcs_hash *old_hash, struct vcs_error *err)
{
	const struct convert_options *options = planner->options;
	struct held_commits held = { .wanted = &holders->ids };
	int rc = 0;

	for (size_t i = 0; !rc && i < options->submodules.count; i++)
		rc = search_supplied_repo(&held, options->submodules.items[i], planner, err);
	for (size_t i = 0; !rc && i < options->map_files.count; i++)
		rc = options->map_texts ?
			     map_text_each(&options->map_texts[i], old_hash, options->hash,
					   note_given_pair, &held, err) :
			     map_text_read(options->map_files.items[i], old_hash, options->hash,
					   note_given_pair, &held, err);
	for (size_t i = 0; i < held.numbers.count; i++)
		holders->holdings[held.numbers.items[i]].supplied = true;
	free(held.numbers.items);
	return rc;
}

static int add_wanted(struct oid_set *ids, const struct found_repo *repo, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; i < repo->wanted_count; i++)
		for (size_t j = 0; !rc && j < repo->wanted[i].ids.list.count; j++)
			rc = oid_set_add(NULL, NULL, ids, &repo->wanted[i].ids.list.ids[j], err);
	return rc;
}

int holders_find(struct holders *out, const struct folder_planner *planner, struct vcs_error *err)
{
	const struct vcs_hash *old_hash = NULL;
	int rc = 0;

	for (size_t i = 0; !rc && i < planner->count; i++) {
		rc = add_wanted(&out->ids, &planner->repos[i], err);
		if (planner->repos[i].wanted_count)
			old_hash = planner->repos[i].planned.hash;
	}
	if (rc || !old_hash)
		return rc;
	out->holdings = array_new(out->ids.list.count, sizeof(*out->holdings));
	rc = out->holdings ? search_siblings(out, planner, err) : error_no_memory(err);
	return rc ? rc : search_supplied(out, planner, old_hash, err);
}

void holders_release(struct holders *holders)
{
	for (size_t i = 0; holders->holdings && i < holders->ids.list.count; i++) {
		free(holders->holdings[i].repos.items);
		free(holders->holdings[i].within.items);
	}
	free(holders->holdings);
	oid_set_release(&holders->ids);
}
